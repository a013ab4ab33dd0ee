import { open, save } from "@tauri-apps/plugin-dialog";
import { create } from "zustand";
import { send } from "../api/service";
import type { Export, ReportFormat } from "../api/types";
import { count } from "../format";
import { usePreferences } from "../state/preferences";
import { attempt, complain, tell } from "../state/toasts";
import { closeDialog } from "../state/workbench";

/** How many exports and imports this window waits for. */
export const useTransfers = create<number>(() => 0);

function track<T>(transfer: Promise<T>): Promise<T> {
  useTransfers.setState((running) => running + 1, true);
  return transfer.finally(() => useTransfers.setState((running) => running - 1, true));
}

export const fileName = (path: string): string => path.split(/[\\/]/).at(-1)!;

export async function exportCalls(request: Omit<Export, "path">): Promise<void> {
  const names: Partial<Record<ReportFormat, string>> = { evals: "evals.json" };
  const path = await save({
    title: "Save the calls",
    defaultPath: names[request.format] ?? `webmcp-report.${request.format}`,
  });
  if (!path) return;
  closeDialog();
  const { calls, redactions, damaged } = await track(send("Export", { ...request, path }));
  if (request.format === "evals") usePreferences.setState({ suitePath: path });
  tell(
    `Saved ${count(calls, "call")} to ${fileName(path)}${redactions > 0 ? `, with ${count(redactions, "secret")} redacted` : ""}`,
  );
  if (damaged) complain(`The report leaves out damaged calls. The filter id:${damaged.join()} lists them.`);
}

export const saveAsTest = (ids: number[]): void => attempt(exportCalls({ filter: "", ids, format: "evals" }));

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
