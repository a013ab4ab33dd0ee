import { create } from "zustand";
import { persist } from "zustand/middleware";

type Preferences = {
  skippedRules: string[];
  lastUrl: string;
  suitePath: string;
  suiteUrl: string;
  /** For calls by hand; none leaves it to the service. */
  timeoutMs: number | null;
};

export const usePreferences = create<Preferences>()(
  persist((): Preferences => ({ skippedRules: [], lastUrl: "", suitePath: "", suiteUrl: "", timeoutMs: null }), {
    name: "preferences",
  }),
);
