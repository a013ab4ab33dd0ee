// The commands of the Tests section; src-tauri/src/checks has the other half of each.

import { Channel, invoke } from "@tauri-apps/api/core";
import { cancelable } from "./service";
import type * as Api from "./types";

export type Source = { kind: "project" | "suite"; path: string };
export type Commands = { folder: string; server: string | null; browserArgs: string[] };
export type Recipient = { model: string; address: string };
export type Listing = {
  version: string;
  outline: Api.ProjectOutline | null;
  commands: Commands | null;
  recipient: Recipient | null;
  error: string | null;
};
export type Job = {
  source: Source;
  url: string;
  only?: Api.CaseId;
  agreed: Commands | null;
  recipient: Recipient | null;
  evalId: number;
};
export type CheckPart = { name: string; status: Api.CaseStatus; summary: string };
export type Outcome = { report: Api.CheckReport; parts: CheckPart[] };

export const listTests = (source: Source): Promise<Listing> => invoke("list_tests", { source });
export const waitForEdit = (source: Source, version: string, signal: AbortSignal): Promise<void> =>
  cancelable(signal, (key) => invoke("wait_for_edit", { source, version, key }));
export const runTests = (job: Job, listener: (event: Api.CheckEvent) => void): Promise<Outcome | null> =>
  invoke("run_tests", { job, events: new Channel(listener) });
export const startServer = (path: string, agreed: Commands | null): Promise<boolean> =>
  invoke("start_server", { path, agreed });
export const openPage = (source: Source, url: string, agreed: Commands | null): Promise<Api.Page> =>
  invoke("open_page", { source, url, agreed });
export const hasServer = (): Promise<boolean> => invoke("has_server");
export const stopTests = (): Promise<void> => invoke("stop_tests");
export const describeCall = (call: Api.Call): Promise<{ notes: Api.Note[]; parts: Api.ContentPart[] }> =>
  invoke("describe_call", { text: JSON.stringify(call) });
export const saveSnapshot = (scope: Api.Scope, path: string): Promise<number> =>
  invoke("save_snapshot", { scope, path });
export const diffSnapshot = (scope: Api.Scope, path: string): Promise<Api.ContractChange[]> =>
  invoke("diff_snapshot", { scope, path });
