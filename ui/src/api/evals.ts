// The commands of the Evals section; src-tauri/src/evals has the other half of each.

import { Channel, invoke } from "@tauri-apps/api/core";
import type { Commands, Source } from "./checks";
import type * as Api from "./types";

/** The tools come from the file, or else from the project's app, or else from the page at `url`. */
export type Job = {
  source: Source | null;
  url: string;
  toolsFile: string | null;
  agreed: Commands | null;
  runs: number;
  workers: number | null;
  overrides: Api.Overrides;
};
export type Answers =
  | { kind: "model"; model: Api.ModelChoice }
  | { kind: "record"; model: Api.ModelChoice; path: string }
  | { kind: "replay"; path: string };
export type RouteTools = { url: string; tools: Api.Definition[] };

type Listener<T> = (event: T) => void;

export const listEval = (source: Source): Promise<Api.EvalCase[]> => invoke("list_eval", { source });
/** The runs of a report come without their calls and conversations, which `getRun` has. */
export const runEval = (
  id: number,
  job: Job,
  answers: Answers,
  listener: Listener<Api.EvalEvent>,
): Promise<Api.EvalReport | null> => invoke("run_eval", { id, job, answers, events: new Channel(listener) });
export const getRun = (place: { id: number; case: number; run: number }): Promise<Api.EvalRun> =>
  invoke("get_run", place);
export const compareEvals = (old: number, id: number): Promise<Api.EvalComparison> =>
  invoke("compare_evals", { old, new: id });
export const saveEval = (id: number, path: string): Promise<void> => invoke("save_eval", { id, path });
export const openEval = (id: number, path: string): Promise<Api.EvalReport> => invoke("open_eval", { id, path });
export const forgetEval = (id: number): Promise<void> => invoke("forget_eval", { id });

export const listEvalTools = (job: Job): Promise<Api.Definition[] | null> => invoke("list_eval_tools", { job });
export const countTokens = (tools: Api.ToolSpec[], overrides: Api.Overrides): Promise<(number | null)[]> =>
  invoke("count_tokens", { tools, overrides });
export const readOverrides = (path: string): Promise<Api.Overrides> => invoke("read_overrides", { path });
export const saveOverrides = (overrides: Api.Overrides, path: string): Promise<void> =>
  invoke("save_overrides", { overrides, path });

export const planImprove = (job: Job): Promise<Api.RequestPlan> => invoke("plan_improve", { job });
export const runImprove = (
  job: Job,
  model: Api.ModelChoice,
  listener: Listener<Api.ImproveEvent>,
): Promise<Api.ImproveReport | null> => invoke("run_improve", { job, model, events: new Channel(listener) });

export const listDraftTools = (job: Job): Promise<RouteTools[] | null> => invoke("list_draft_tools", { job });
export const planGenerate = (tools: RouteTools[], path: string): Promise<Api.RequestPlan> =>
  invoke("plan_generate", { tools, path });
export const runGenerate = (
  job: { tools: RouteTools[]; model: Api.ModelChoice; path: string },
  listener: Listener<Api.GenerateEvent>,
): Promise<Api.GenerateReport> => invoke("run_generate", { ...job, events: new Channel(listener) });
