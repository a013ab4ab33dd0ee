import { open, save } from "@tauri-apps/plugin-dialog";
import { create } from "zustand";
import { send } from "../api/service";
import type { Export, Exported } from "../api/types";
import { count } from "../format";
import { usePreferences } from "../state/preferences";
import { attempt, complain, tell } from "../state/toasts";
import { closeDialog, openDialog, type TestSource } from "../state/workbench";

/** How many exports and imports this window waits for. */
export const useTransfers = create<number>(() => 0);

function track<T>(transfer: Promise<T>): Promise<T> {
  useTransfers.setState((running) => running + 1, true);
  return transfer.finally(() => useTransfers.setState((running) => running - 1, true));
}

export const fileName = (path: string): string => path.split(/[\\/]/).at(-1)!;

export async function exportTo(request: Export): Promise<Exported> {
  const exported = await track(send("Export", request));
  const { damaged } = exported;
  if (damaged) complain(`The file leaves out damaged calls. The filter id:${damaged.join()} lists them.`);
  return exported;
}

export async function exportCalls(request: Omit<Export, "path">): Promise<void> {
  const { format, ...calls } = request;
  if (format === "evals") return openDialog({ kind: "saveTest", source: { calls } });
  const path = await save({ title: "Save the calls", defaultPath: `webmcp-report.${format}` });
  if (!path) return;
  closeDialog();
  const { calls: saved, redactions } = await exportTo({ ...request, path });
  tell(
    `Saved ${count(saved, "call")} to ${fileName(path)}${redactions > 0 ? `, with ${count(redactions, "secret")} redacted` : ""}`,
  );
}

export const saveAsTest = (ids: number[]): void =>
  openDialog({ kind: "saveTest", source: { calls: { filter: "", ids } } });

/** Adds a test to a suite, which the window then remembers, and says what it saved. */
export async function addTest(source: TestSource, path: string, name = "", errors = false): Promise<void> {
  const { calls, url, notes } = await ("calls" in source
    ? exportTo({ ...source.calls, path, format: "evals", suite: { name, errors, append: true } })
    : send("ExportConversation", { id: source.conversation, path, name }));
  usePreferences.setState({ suitePath: path, suiteUrl: url ?? "" });
  const title = `Saved ${calls > 0 ? count(calls, "call") : "a case with no call"} to ${fileName(path)}`;
  if (notes) return openDialog({ kind: "savedTest", title, notes });
  closeDialog();
  tell(title);
}

export const chooseJson = (title: string): Promise<string | null> =>
  open({ title, filters: [{ name: "JSON", extensions: ["json", "jsonl"] }] });

export function importReport(): void {
  async function run(): Promise<void> {
    const path = await chooseJson("Import a report");
    if (!path) return;
    const { added, alreadyPresent } = await track(send("Import", { path }));
    tell(`Imported ${count(added, "call")}${alreadyPresent > 0 ? `; ${alreadyPresent} already in the log` : ""}`);
  }
  attempt(run());
}
