// The evals of this window. Their conversations stay in the shell until one is opened.

import { create } from "zustand";
import { forgetEval } from "../api/evals";
import type { EvalEvent, EvalReport, Overrides } from "../api/types";
import { attempt } from "../state/toasts";
import { showEval, useView } from "./view";

/** A model that answers at once ends hundreds of runs a second. */
const PAINT_MS = 200;

export type Eval = {
  /** Counts up. */
  id: number;
  /** How it came about, such as its suite's name or "replay". */
  note: string;
  startedAt: string;
  /** What it was started on: the version of the files, and the edits. None for a saved report. */
  basis: { version: string; overrides: Overrides } | null;
  report: EvalReport;
  /** None once it has ended. */
  progress: { done: number; total: number } | null;
};

/** The newest first. */
export const useEvals = create<Eval[]>(() => []);

export function useShown(): Eval | undefined {
  const shown = useView((view) => view.shown);
  return useEvals((evals) => evals.find(({ id }) => id === shown));
}

let lastId = 0;
/** A number is used up only by an eval that is listed. One job runs at a time, and no report is opened during it. */
export const nextId = (): number => lastId + 1;

export function forget(id: number): void {
  useEvals.setState((evals) => evals.filter((it) => it.id !== id), true);
  if (useView.getState().shown === id) showEval(useEvals.getState()[0]?.id ?? null);
  attempt(forgetEval(id));
}

export type Recorder = { hear: (event: EvalEvent) => void; end: (report: EvalReport | null) => void };

/** An eval is listed and shown from its first event or its report on, so one that cannot start leaves no trace. */
export function record(start: Pick<Eval, "id" | "note" | "basis">): Recorder {
  const startedAt = new Date().toISOString();
  let state: Pick<Eval, "report" | "progress"> | undefined;
  let timer: number | undefined;
  let hasEnded = false;

  function publish(): void {
    timer = void clearTimeout(timer);
    if (!state) return;
    const [evals, next] = [useEvals.getState(), { ...start, startedAt, ...state }];
    const at = evals.findIndex(({ id }) => id === start.id);
    useEvals.setState(at < 0 ? [next, ...evals] : evals.with(at, next), true);
    lastId = Math.max(lastId, start.id);
    if (at < 0) showEval(start.id);
  }

  function hear(event: EvalEvent): void {
    // The report may overtake the last events, and has all that they tell.
    if (hasEnded || event.kind === "caseEnded") return;
    if (event.kind === "started") {
      const { cases, runsPerCase } = event.report;
      const total = cases.filter((it) => !it.skipped).length * runsPerCase;
      state = { report: event.report, progress: { done: 0, total } };
      return publish();
    }
    const { run, score, done, total } = event;
    const { report } = state!;
    const old = report.cases[event.case]!;
    const cases = report.cases.with(event.case, { ...old, ...score, runs: [...old.runs, run] });
    state = { report: { ...report, cases }, progress: { done, total } };
    timer ??= window.setTimeout(publish, PAINT_MS);
  }

  function end(report: EvalReport | null): void {
    hasEnded = true;
    const last = report ?? state?.report;
    state = last && { report: last, progress: null };
    publish();
  }
  return { hear, end };
}
