// What the Tests section shows, which outlasts a visit to another section.

import { create } from "zustand";
import type { StepReport } from "../api/types";

export type Tab = "Cases" | "Routes" | "Tools" | "Findings" | "Contract" | "Evals";

/** A copy, so that it stays on screen while its case runs again. */
export type OpenStep = { run: number; caseName: string; caseUrl: string; steps: StepReport[]; at: number };

type View = {
  tab: Tab;
  search: string;
  onlyFailed: boolean;
  step: OpenStep | null;
  /** The key of the case whose step was opened last, to which the list returns. */
  lastCase: string | null;
};

export const FIRST_VIEW: View = { tab: "Cases", search: "", onlyFailed: false, step: null, lastCase: null };
export const useView = create<View>(() => FIRST_VIEW);
export const show = useView.setState;
