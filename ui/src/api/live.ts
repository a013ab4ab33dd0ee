// Keeps the queries current: one long poll says which revisions moved.

import type { Query } from "@tanstack/react-query";
import { create } from "zustand";
import { isSettled, queries } from "./queries";
import { messageOf, read, send, type Operation } from "./service";
import type { Call, Revisions, Status } from "./types";

/** Why the service cannot be reached, while it cannot. */
export const useOutage = create<string | null>(() => null);

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Each group refetches at its own pace, so a burst builds no backlog and a slow reply delays no ask. */
const GROUPS = [
  group(["asks"], ["Asks"], 30),
  group(["pages", "rules"], ["Pages", "Tools", "Rules"], 60),
  group(["calls"], ["Rows", "Count", "Show"], 150),
  group(["pages", "calls", "rules", "clients"], ["GetStatus"], 250),
  group(["pages", "rules"], ["Offer"], 500),
  group(["pages"], ["Doctor"], 500),
  group(["calls"], ["Conversations"], 300),
  group(["calls"], ["Stats"], 1000),
  group(["pages", "calls"], ["Lint"], 1500),
];

/** A canceled call's tool may still return, which is then added to its record. */
const isFinal = (call: Call): boolean => isSettled(call) && !call.afterCancel?.startsWith("may");

function group(revisions: (keyof Revisions)[], operations: (Operation | "Offer")[], pauseMs: number) {
  const predicate = ({ queryKey: [operation], state: { data } }: Query): boolean =>
    operations.includes(operation as Operation) && !(operation === "Show" && data && isFinal(data as Call));
  let [stale, busy] = [false, false];
  async function refresh(): Promise<void> {
    stale = true;
    if (busy) return;
    busy = true;
    while (stale) {
      stale = false;
      const started = performance.now();
      // A reply that is on its way may be older than the change.
      await queries.cancelQueries({ predicate });
      await queries.invalidateQueries({ predicate });
      // A slow refresh means a busy machine, so the pause grows and leaves the CPU to the inspected page.
      await pause(Math.min(Math.max(pauseMs, 2 * (performance.now() - started)), 3 * pauseMs));
    }
    busy = false;
  }
  return { revisions, refresh };
}

export async function watch(): Promise<never> {
  let seen: Revisions | null = null;
  for (let first = true; ; first = false) {
    try {
      const now: Revisions = await (first ? send : read)("Watch", { seen });
      useOutage.setState(null, true);
      for (const { revisions, refresh } of GROUPS) {
        if (revisions.some((revision) => now[revision] !== seen?.[revision])) void refresh();
      }
      seen = now;
      await pause(50);
    } catch (failure) {
      if (!useOutage.getState()) useOutage.setState(messageOf(failure), true);
      // The pages and asks of a service that has gone are no longer true.
      for (const operation of ["Pages", "Tools", "Asks", "Lint"]) queries.setQueriesData({ queryKey: [operation] }, []);
      queries.setQueryData<Status>(["GetStatus", {}], (status) => status && { ...status, browsers: [], clients: [] });
      seen = null;
      await pause(500);
    }
  }
}
