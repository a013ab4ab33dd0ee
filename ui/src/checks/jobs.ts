// Starts and stops runs, and the project's server.

import { create } from "zustand";
import { hasServer, openPage, runTests, startServer, stopTests } from "../api/checks";
import type { Commands, Listing, Recipient, Source } from "../api/checks";
import { messageOf } from "../api/service";
import type { CaseOutline, Page } from "../api/types";
import { usePreferences } from "../state/preferences";
import { attempt, complain } from "../state/toasts";
import { caseKey, NO_RESULTS, record, useResults } from "./results";
import { readAgain, whenSourceChanges } from "./source";
import { FIRST_VIEW, show } from "./view";

type Jobs = {
  /** There is one job at a time. It cannot be stopped while it is being prepared. */
  doing: "preparing" | "running" | "serving" | "stopping" | null;
  /** The server was started for using the app by hand, and is still ours to stop. */
  hasServer: boolean;
  /** What the user last agreed to. It is forgotten when the window closes. */
  agreed: Commands | null;
  recipient: Recipient | null;
  /** What the user has yet to agree to. */
  question: (Pick<Listing, "commands" | "recipient"> & { answer: (agrees: boolean) => void }) | null;
};

/** What a job takes from a project file: its commands, or those and its model. */
type Needs = "nothing" | "commands" | "model";

export const useJobs = create<Jobs>(() => ({
  doing: null,
  hasServer: false,
  agreed: null,
  recipient: null,
  question: null,
}));
export const useIsBusy = (): boolean => useJobs(({ doing }) => doing !== null);

whenSourceChanges(() => {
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

const unless = <T>(agreed: T, wanted: T): T | null =>
  JSON.stringify(wanted) === JSON.stringify(agreed) ? null : wanted;

/** Reads the files until the user has agreed to what the job needs of them; none if declined or stopped. */
async function readAgreed(source: Source, needs: Needs): Promise<Listing | undefined> {
  for (;;) {
    const [listing, jobs] = [await readAgain(source), useJobs.getState()];
    if (jobs.doing !== "preparing") return;
    const commands = needs === "nothing" ? null : unless(jobs.agreed, listing.commands);
    const recipient = needs === "model" ? unless(jobs.recipient, listing.recipient) : null;
    if (!commands && !recipient) return listing;
    const agrees = await new Promise<boolean>((answer) =>
      useJobs.setState({ question: { commands, recipient, answer } }),
    );
    useJobs.setState({ question: null });
    if (!agrees) return;
    useJobs.setState({ agreed: commands ?? jobs.agreed, recipient: recipient ?? jobs.recipient });
  }
}

/** Runs a job in its turn, on the files as they are now. */
export const perform = <T>(
  source: Source | null,
  needs: Needs,
  job: (listing: Listing | null) => Promise<T>,
): Promise<T | undefined> =>
  alone(async () => {
    const listing = source && (await readAgreed(source, needs));
    if (listing === undefined) return;
    useJobs.setState({ doing: "running" });
    return job(listing);
  });

/** Runs one case, or else everything. */
export function run(source: Source, only?: CaseOutline): void {
  async function job(listing: Listing | null): Promise<void> {
    const { version, outline } = listing!;
    if (!outline) return;
    if (only && !outline.cases.some((it) => caseKey(it) === caseKey(only))) {
      return complain("The suite has just changed. Choose the case again.");
    }
    const url = usePreferences.getState().suiteUrl.trim();
    const { evalId, hear, end } = record({ version, url, only }, outline.cases);
    const { agreed, recipient } = useJobs.getState();
    await runTests({ source, url, only: only?.id, agreed, recipient, evalId }, hear).then(
      (outcome) => end(outcome ? { outcome } : "stopped"),
      (failure) => end({ error: messageOf(failure) }),
    );
  }
  attempt(perform(source, only ? "commands" : "model", job));
}

/** Whether the app can be opened: its server runs, or it has none that we know of. */
export async function serve(source: Source): Promise<boolean> {
  async function job(): Promise<boolean> {
    const listing = await readAgreed(source, "commands");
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
