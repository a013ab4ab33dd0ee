// Starts the section's work. It takes its turn with the tests, and is stopped as they are.

import { save } from "@tauri-apps/plugin-dialog";
import { create } from "zustand";
import * as shell from "../api/evals";
import { messageOf } from "../api/service";
import type * as Api from "../api/types";
import { perform } from "../checks/jobs";
import { sourceName, whenSourceChanges } from "../checks/source";
import { chooseJson, fileName } from "../reports/transfers";
import { attempt, tell } from "../state/toasts";
import { nextId, record } from "./results";
import { currentJob, placeOf, useJob } from "./setup";
import { show, showEval } from "./view";

type Work = {
  doing: "eval" | "tools" | "improve" | null;
  /** Why the last job could not be done. */
  error: string | null;
  /** The tools that were last seen, and the place that they came from. */
  listed: { place: string; tools: Api.ToolSpec[] } | null;
  improving: Api.ImproveEvent | null;
  improved: Api.ImproveReport | null;
};

const NO_WORK = { error: null, improving: null, improved: null };
export const useWork = create<Work>(() => ({ ...NO_WORK, doing: null, listed: null }));

whenSourceChanges(() => {
  useWork.setState(NO_WORK);
  showEval(null);
});

const NO_TOOLS: never[] = [];

export function useListedTools(): Api.ToolSpec[] {
  const place = placeOf(useJob());
  return useWork(({ listed }) => (listed?.place === place ? listed.tools : NO_TOOLS));
}

/** A tools file starts nothing, so it needs no consent to the project's commands. */
function work(doing: Work["doing"], action: (job: shell.Job, version: string) => Promise<void>): void {
  const first = currentJob();
  if (!placeOf(first)) return useWork.setState({ error: "First give the URL of a page, or choose a tools file." });
  async function run(version: string): Promise<void> {
    useWork.setState({ doing, error: null });
    show({ open: null });
    await action(currentJob(), version).catch((failure) => useWork.setState({ error: messageOf(failure) }));
    useWork.setState({ doing: null });
  }
  attempt(perform(first.source, first.toolsFile ? "nothing" : "commands", (listing) => run(listing?.version ?? "")));
}

export function evaluate(answers: shell.Answers): void {
  work("eval", async (job, version) => {
    const id = nextId();
    const note = answers.kind === "replay" ? `replay of ${fileName(answers.path)}` : sourceName(job.source!);
    const { hear, end } = record({ id, note, basis: { version, overrides: job.overrides } });
    show({ tab: "Runs" });
    let report = null;
    try {
      report = await shell.runEval(id, job, answers, hear);
    } finally {
      end(report);
    }
    if (report?.tools.length) useWork.setState({ listed: { place: placeOf(job), tools: report.tools } });
  });
}

export function evaluateAndRecord(model: Api.ModelChoice): void {
  const chosen = save({ title: "Save the recording", defaultPath: "recording.json" });
  attempt(chosen.then((path) => path && evaluate({ kind: "record", model, path })));
}

export function replay(): void {
  attempt(chooseJson("Choose a recording").then((path) => path && evaluate({ kind: "replay", path })));
}

export function listTools(): void {
  work("tools", async (job) => {
    const tools = await shell.listEvalTools(job);
    if (tools) useWork.setState({ listed: { place: placeOf(job), tools } });
  });
}

/** The tools are listed anew, so that the cases are drafted from the page as it is now. */
export function draftCases(): void {
  work("tools", async (job) => show({ draftingFrom: await shell.listDraftTools(job) }));
}

export function improve(model: Api.ModelChoice): void {
  work("improve", async (job) => {
    useWork.setState({ improving: null, improved: null });
    useWork.setState({ improved: await shell.runImprove(job, model, (improving) => useWork.setState({ improving })) });
  });
}

export function openReport(): void {
  async function open(path: string): Promise<void> {
    const id = nextId();
    record({ id, note: fileName(path), basis: null }).end(await shell.openEval(id, path));
  }
  attempt(chooseJson("Choose the report of an eval").then((path) => (path ? open(path) : null)));
}

export function saveReport(id: number): void {
  async function write(): Promise<void> {
    const path = await save({ title: "Save the report", defaultPath: "eval-report.json" });
    if (path) await shell.saveEval(id, path).then(() => tell(`Saved ${fileName(path)}`));
  }
  attempt(write());
}
