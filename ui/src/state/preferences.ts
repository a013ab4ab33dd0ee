import { create } from "zustand";
import { persist } from "zustand/middleware";

type Preferences = { skippedRules: string[]; lastUrl: string; suitePath: string; suiteUrl: string };

export const usePreferences = create<Preferences>()(
  persist((): Preferences => ({ skippedRules: [], lastUrl: "", suitePath: "", suiteUrl: "" }), { name: "preferences" }),
);
