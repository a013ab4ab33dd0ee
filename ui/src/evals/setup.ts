// What the next eval is run with. The project or suite is that of the Tests section.

import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { Job } from "../api/evals";
import { useJobs } from "../checks/jobs";
import { sourceOf } from "../checks/source";
import { usePreferences } from "../state/preferences";

type Setup = Pick<Job, "runs" | "workers" | "overrides"> & { toolsFrom: "page" | "file"; toolsFile: string };

export const useSetup = create<Setup>()(
  persist((): Setup => ({ toolsFrom: "page", toolsFile: "", runs: 3, workers: null, overrides: {} }), {
    name: "evals",
  }),
);

export function currentJob(): Job {
  const [preferences, { toolsFrom, toolsFile, ...settings }] = [usePreferences.getState(), useSetup.getState()];
  return {
    ...settings,
    source: sourceOf(preferences),
    url: preferences.suiteUrl.trim(),
    toolsFile: toolsFrom === "file" ? toolsFile : null,
    agreed: useJobs.getState().agreed,
  };
}

export function useJob(): Job {
  usePreferences();
  useSetup();
  return currentJob();
}

/** Names the place that the tools come from; empty while the user has yet to give one. */
export const placeOf = ({ source, url, toolsFile }: Job): string =>
  toolsFile ?? (source?.kind === "project" ? source.path : url);
