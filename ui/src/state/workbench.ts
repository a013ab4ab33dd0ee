import { create } from "zustand";
import type { Export, Page, Tool } from "../api/types";

/** Names a tool in a way that survives a reload. With no page, as from a link, it means the first match. */
export type ToolAddress = { origin: string; name: string; page?: string; frame?: string };

export type Selection =
  | { kind: "tool"; address: ToolAddress }
  | { kind: "page"; id: string }
  | { kind: "origin"; origin: string }
  | { kind: "call"; id: number };

export type Section = "inspect" | "chat" | "findings" | "figures" | "rules" | "checks" | "evals" | "agents";

export type ChosenCalls = Pick<Export, "filter" | "ids" | "keepSecrets">;

/** What a test is made from. */
export type TestSource = { calls: ChosenCalls } | { conversation: string; title: string };

export type Dialog =
  | { kind: "palette" | "open" | "attach" | "export" | "forget" }
  | { kind: "quit"; origins: string[] }
  | { kind: "saveTest"; source: TestSource }
  | { kind: "savedTest"; title: string; notes: string[] };

type Workbench = {
  section: Section;
  selection: Selection | null;
  /** The origin that the pages and the log are narrowed to. */
  scope: string | null;
  filter: string;
  /** The calls chosen in the log, for a report or a test. */
  marked: number[];
  dialog: Dialog | null;
};

export const useWorkbench = create<Workbench>(() => ({
  section: "inspect",
  selection: null,
  scope: null,
  filter: "",
  marked: [],
  dialog: null,
}));

export const update = useWorkbench.setState;

export function select(selection: Selection): void {
  update({ section: "inspect", selection, marked: selection.kind === "call" ? [selection.id] : [] });
}

export function selectTool({ origin, name, page, frame }: ToolAddress): void {
  select({ kind: "tool", address: { origin, name, page, frame } });
}

export const openDialog = (dialog: Dialog): void => update({ dialog });
export const closeDialog = (): void => update({ dialog: null });

/** A frame gets a new id when its page reloads, so the frame is used only to choose among several matches. */
export function findTool(tools: Tool[], { origin, name, page, frame }: ToolAddress): Tool | undefined {
  const alike = tools.filter((tool) => tool.origin === origin && tool.name === name && (!page || tool.page === page));
  return alike.find((tool) => tool.frame === frame) ?? alike[0];
}

export const hasOrigin = (page: Page, origin: string): boolean =>
  page.origin === origin || page.frames.some((frame) => frame.origin === origin);

export const term = (field: string, value: string): string =>
  `${field}:${/^[\w.:/-]+$/.test(value) ? value : `"${value.replace(/["\\]/g, "\\$&")}"`}`;

/** The filter as the service gets it, with the scope. */
export const useLogFilter = (): string =>
  useWorkbench(({ scope, filter }) => (scope ? `${term("origin", scope)} ${filter}` : filter).trim());
