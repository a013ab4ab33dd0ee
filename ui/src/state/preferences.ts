import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { ModelChoice } from "../api/types";

type Preferences = {
  skippedRules: string[];
  lastUrl: string;
  /** While there is one, the Tests section shows it in place of the suite. */
  projectPath: string;
  suitePath: string;
  suiteUrl: string;
  /** For calls by hand; none leaves it to the service. */
  timeoutMs: number | null;
  /** Never with its key. */
  model: ModelChoice | null;
  /** The most requests in one turn of a chat. */
  maxSteps: number;
};

export const usePreferences = create<Preferences>()(
  persist(
    (): Preferences => ({
      skippedRules: [],
      lastUrl: "",
      projectPath: "",
      suitePath: "",
      suiteUrl: "",
      timeoutMs: null,
      model: null,
      maxSteps: 10,
    }),
    { name: "preferences" },
  ),
);
