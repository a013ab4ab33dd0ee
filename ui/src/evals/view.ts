// What the Evals section shows, which outlasts a visit to another section.

import { create } from "zustand";
import type { RouteTools } from "../api/evals";
import type { EvalCause, EvalRun, ToolChoice } from "../api/types";

export type Tab = "Runs" | "Confusion" | "Tools" | "Compare" | "Improve";

/** Picks out the runs with a cause, or those in a cell of the confusion. */
export type RunFilter = { cause: EvalCause } | { choice: ToolChoice };

type View = {
  tab: Tab;
  /** The id of the eval that is shown, and of the one that it is compared with if the user chose that. */
  shown: number | null;
  against: number | null;
  search: string;
  filter: RunFilter | null;
  /** A place in the report's cases, and the run's index. */
  open: { case: number; run: number } | null;
  /** The case whose run was opened last, to which the grid returns. */
  lastCase: number | null;
  /** The page's name for the tool that is being edited. */
  editing: string | null;
  /** The tools that cases are about to be drafted from. */
  draftingFrom: RouteTools[] | null;
};

const UNFILTERED = { against: null, search: "", filter: null, open: null, lastCase: null };

export const useView = create<View>(() => ({
  ...UNFILTERED,
  tab: "Runs",
  shown: null,
  editing: null,
  draftingFrom: null,
}));
export const show = useView.setState;
export const showEval = (shown: number | null): void => show({ ...UNFILTERED, shown });
export const openRun = (at: number, run: number): void => show({ open: { case: at, run }, lastCase: at });

export const isSameChoice = (a: ToolChoice, b: ToolChoice): boolean =>
  a.expected === b.expected && a.called === b.called;

export function fits(run: EvalRun, filter: RunFilter | null): boolean {
  if (!filter) return true;
  return "cause" in filter ? run.cause === filter.cause : run.choices.some((it) => isSameChoice(it, filter.choice));
}
