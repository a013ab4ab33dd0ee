// Which project or suite is open, and what its files hold.

import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useEffect } from "react";
import { useShallow } from "zustand/react/shallow";
import { shallow } from "zustand/shallow";
import { listTests, waitForEdit, type Listing, type Source } from "../api/checks";
import { queries } from "../api/queries";
import { chooseJson } from "../reports/transfers";
import { usePreferences } from "../state/preferences";
import { attempt } from "../state/toasts";
import { update } from "../state/workbench";

/** The system limits how many folders can be watched. Beyond that, the files are read at this pace. */
const POLL_MS = 2000;

export function sourceOf({ projectPath, suitePath }: { projectPath: string; suitePath: string }): Source | null {
  if (projectPath) return { kind: "project", path: projectPath };
  return suitePath ? { kind: "suite", path: suitePath } : null;
}

export const useSource = (): Source | null => usePreferences(useShallow(sourceOf));

/** A project goes by its folder's name. */
export const sourceName = ({ kind, path }: Source): string => path.split(/[\\/]/).at(kind === "project" ? -2 : -1)!;

export function whenSourceChanges(listener: () => void): void {
  usePreferences.subscribe((now, before) => shallow(sourceOf(now), sourceOf(before)) || listener());
}

export function chooseProject(): void {
  async function choose(): Promise<void> {
    const projectPath = await chooseJson("Choose a webmcp.config.json");
    if (!projectPath) return;
    // "Save as test" would go on offering the suite of another app.
    usePreferences.setState({ projectPath, suitePath: "", suiteUrl: "" });
    update(({ section }) => ({ section: section === "evals" ? section : "checks" }));
  }
  attempt(choose());
}

/** The address that was typed for one suite is not taken for another. */
export function chooseSuite(): void {
  async function choose(): Promise<void> {
    const path = await chooseJson("Choose a suite");
    if (!path) return;
    usePreferences.setState(({ suitePath, suiteUrl }) => ({
      projectPath: "",
      suitePath: path,
      suiteUrl: path === suitePath ? suiteUrl : "",
    }));
  }
  attempt(choose());
}

export const closeSource = (): void => void usePreferences.setState({ projectPath: "", suitePath: "", suiteUrl: "" });

const keyOf = (source: Source): unknown[] => ["listing", source];

export async function readAgain(source: Source): Promise<Listing> {
  const listing = await listTests(source);
  queries.setQueryData(keyOf(source), listing);
  return listing;
}

/** Files are followed only while this is shown, so a listing is not kept for a later visit. */
export function useListing(source: Source): UseQueryResult<Listing> {
  const query = useQuery({ queryKey: keyOf(source), queryFn: () => listTests(source), gcTime: 0 });
  const { data: { version } = {}, dataUpdatedAt, refetch } = query;
  useEffect(() => {
    if (!version) return;
    const following = new AbortController();
    const reread = (): void => void (following.signal.aborted || refetch());
    waitForEdit(source, version, following.signal).then(reread, () => setTimeout(reread, POLL_MS));
    return () => following.abort();
  }, [source, version, dataUpdatedAt, refetch]);
  return query;
}
