// What the runs of the open project or suite have found.

import { createContext, useContext } from "react";
import { create } from "zustand";
import type { Outcome } from "../api/checks";
import type { CaseId, CaseOutline, CaseReport, CheckEvent, RouteReport, StepReport } from "../api/types";
import * as evals from "../evals/results";
import { count, number } from "../format";

export type Run = {
  /** Counts up. */
  id: number;
  /** What it was started on: the version of the files, and a lone suite's address. */
  version: string;
  url: string;
  only: CaseOutline | undefined;
  startedAt: string;
  /** None while it goes on. */
  end?: { outcome: Outcome } | { error: string } | "stopped";
  /** What it is doing before it comes to the cases. */
  activity: string | null;
};

/** It has no report while it runs, or if it was stopped. */
export type CaseResult = { run: number; steps: StepReport[]; report?: CaseReport };

type Results = {
  run: Run | null;
  cases: ReadonlyMap<string, CaseResult>;
  /** From the latest run of everything. */
  whole: { run: number; eval?: number; routes: RouteReport[]; outcome?: Outcome } | null;
};

export const NO_RESULTS: Results = { run: null, cases: new Map(), whole: null };
export const useResults = create<Results>(() => NO_RESULTS);

const place = ({ suite, index }: CaseId): string => `${index} ${suite}`;

/** It has the name, so that a case that moves into another's place does not get its result. */
export const caseKey = ({ id, name }: CaseOutline): string => `${place(id)}\n${name}`;

/** The id of the one run whose results still hold, if there is one. */
export const CurrentRun = createContext<number | null>(null);
export const useIsCurrent = (run: number | undefined): boolean => useContext(CurrentRun) === run;

let lastId = 0;

export type Recorder = {
  evalId: number;
  hear: (event: CheckEvent) => void;
  end: (end: NonNullable<Run["end"]>) => void;
};

/** From here on, every earlier result is outdated. */
export function record(start: Pick<Run, "version" | "url" | "only">, listed: CaseOutline[]): Recorder {
  const id = ++lastId;
  const keys = new Map(listed.map((it) => [place(it.id), caseKey(it)]));
  const run = { ...start, id, startedAt: new Date().toISOString(), activity: "Starting" };
  const evalId = evals.nextId();
  const ofEval = evals.record({ id: evalId, note: "check", basis: { version: start.version, overrides: {} } });
  useResults.setState(start.only ? { run } : { run, cases: new Map(), whole: { run: id, routes: [] } });

  const change = (next: (results: Results & { run: Run }) => Partial<Results>): void =>
    useResults.setState(({ run, ...rest }) => (run?.id === id ? next({ run, ...rest }) : {}));
  const doing = (activity: string | null): void => change(({ run }) => ({ run: { ...run, activity } }));
  const keyOf = (id: CaseId): string => keys.get(place(id)) ?? "";
  const setCase = (at: CaseId, next: (steps: StepReport[]) => Omit<CaseResult, "run">): void =>
    change(({ cases }) => ({
      cases: new Map(cases).set(keyOf(at), { run: id, ...next(cases.get(keyOf(at))?.steps ?? []) }),
    }));

  function hear(event: CheckEvent): void {
    // The outcome may overtake the last events, and has all that they tell.
    const end = useResults.getState().run?.end;
    if (typeof end === "object" && "outcome" in end) return;
    switch (event.kind) {
      case "serverStarting":
        return doing("Starting the server");
      case "serverReused":
        return doing(`Using the server that is running at ${event.url}`);
      case "routeStarted":
        return doing(`Opening ${event.name}`);
      case "routeEnded":
        return change(({ whole }) => ({ whole: { run: id, routes: [...(whole?.routes ?? []), event.route] } }));
      case "caseStarted":
        doing(null);
        return setCase(event.id, () => ({ steps: [] }));
      case "stepSettled":
        return setCase(event.id, (steps) => ({ steps: [...steps, event.step] }));
      case "caseEnded":
        return setCase(event.case.id, () => ({ steps: event.case.steps, report: event.case }));
      case "evalsStarting":
        return doing(event.source);
      case "eval":
        if (event.event.kind === "started") change(({ whole }) => ({ whole: whole && { ...whole, eval: evalId } }));
        if (event.event.kind === "runEnded")
          doing(`${number(event.event.done)} of ${count(event.event.total, "run")} of the evals`);
        return ofEval.hear(event.event);
    }
  }

  function end(end: NonNullable<Run["end"]>): void {
    ofEval.end(typeof end === "object" && "outcome" in end ? end.outcome.report.evals : null);
    change(({ run, cases, whole }) => {
      if (typeof end !== "object" || "error" in end) return { run: { ...run, end } };
      const { report } = end.outcome;
      const ended = report.cases.map((it) => [keyOf(it.id), { run: id, steps: it.steps, report: it }] as const);
      return {
        run: { ...run, end },
        cases: new Map([...cases, ...ended]),
        whole: start.only
          ? whole
          : { run: id, eval: report.evals ? evalId : undefined, routes: report.routes, outcome: end.outcome },
      };
    });
  }
  return { evalId, hear, end };
}
