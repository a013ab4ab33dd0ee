// Starts and stops runs, and the project's server.

import { create } from "zustand";
import { shallow } from "zustand/shallow";
import { hasServer, openPage, runTests, startServer, stopTests } from "../api/checks";
import type { Commands, Listing, Source } from "../api/checks";
import { messageOf } from "../api/service";
import type { CaseOutline, Page } from "../api/types";
import { usePreferences } from "../state/preferences";
import { attempt, complain } from "../state/toasts";
import { caseKey, NO_RESULTS, record, useResults } from "./results";
import { readAgain, sourceOf } from "./source";
import { FIRST_VIEW, show } from "./view";

type Jobs = {
  /** There is one job at a time. It cannot be stopped while it is being prepared. */
  doing: "preparing" | "running" | "serving" | "stopping" | null;
  /** The server was started for using the app by hand, and is still ours to stop. */
  hasServer: boolean;
  /** What the user last agreed to. It is forgotten when the window closes. */
  agreed: Commands | null;
  question: { commands: Commands; answer: (agrees: boolean) => void } | null;
};

export const useJobs = create<Jobs>(() => ({ doing: null, hasServer: false, agreed: null, question: null }));
export const useIsBusy = (): boolean => useJobs(({ doing }) => doing !== null);

usePreferences.subscribe((now, before) => {
  if (shallow(sourceOf(now), sourceOf(before))) return;
  useResults.setState(NO_RESULTS);
  show(FIRST_VIEW);
  useJobs.getState().question?.answer(false);
  attempt(stop());
});

async function alone<T>(job: () => Promise<T>): Promise<T | undefined> {
  if (useJobs.getState().doing) return;
  useJobs.setState({ doing: "preparing" });
  try {
    return await job();
  } finally {
    useJobs.setState({ doing: null, hasServer: await hasServer() });
  }
}

/** Reads the files until their commands are ones that the user has agreed to; none if declined or stopped. */
async function readAgreed(source: Source): Promise<Listing | undefined> {
  for (;;) {
    const listing = await readAgain(source);
    const { commands } = listing;
    if (useJobs.getState().doing !== "preparing") return;
    if (!commands || JSON.stringify(commands) === JSON.stringify(useJobs.getState().agreed)) return listing;
    const agrees = await new Promise<boolean>((answer) => useJobs.setState({ question: { commands, answer } }));
    useJobs.setState(agrees ? { question: null, agreed: commands } : { question: null });
    if (!agrees) return;
  }
}

/** Runs one case, or else everything. */
export function run(source: Source, only?: CaseOutline): void {
  async function job(): Promise<void> {
    const { version, outline } = (await readAgreed(source)) ?? {};
    if (!version || !outline) return;
    if (only && !outline.cases.some((it) => caseKey(it) === caseKey(only))) {
      return complain("The suite has just changed. Choose the case again.");
    }
    const url = usePreferences.getState().suiteUrl.trim();
    const { hear, end } = record({ version, url, only }, outline.cases);
    useJobs.setState({ doing: "running" });
    await runTests({ source, url, only: only?.id, agreed: useJobs.getState().agreed }, hear).then(
      (outcome) => end(outcome ? { outcome } : "stopped"),
      (failure) => end({ error: messageOf(failure) }),
    );
  }
  attempt(alone(job));
}

/** Whether the app can be opened: its server runs, or it has none that we know of. */
export async function serve(source: Source): Promise<boolean> {
  async function job(): Promise<boolean> {
    const listing = await readAgreed(source);
    if (!listing?.commands?.server) return listing !== undefined;
    useJobs.setState({ doing: "serving" });
    return startServer(source.path, useJobs.getState().agreed);
  }
  return (await alone(job)) ?? false;
}

export const serveAndOpen = async (source: Source, url: string): Promise<Page | undefined> =>
  (await serve(source)) ? openPage(source, url, useJobs.getState().agreed) : undefined;

export async function stop(): Promise<void> {
  const isIdle = useJobs.getState().doing === null;
  useJobs.setState({ doing: "stopping" });
  await stopTests();
  // A job clears this itself.
  useJobs.setState(isIdle ? { doing: null, hasServer: false } : { hasServer: false });
}
