// The one table behind the shortcuts, the palette and the hints on buttons.

import { quit } from "../api/desktop";
import { startChat } from "../chat/chats";
import { chooseProject } from "../checks/source";
import { openDemo } from "../connect/demo";
import { actOn, diagnose, withCurrentPage } from "../page/actions";
import { importReport } from "../reports/transfers";
import { attempt } from "../state/toasts";
import { openDialog, update } from "../state/workbench";
import { press } from "./press";

export type Command = {
  title: string;
  /** Pressed with Ctrl, or ⌘ on a Mac. */
  key?: string;
  shift?: boolean;
  /** Without it, the command presses the control that is marked with its name. */
  run?: () => void;
};

export const COMMANDS: Record<string, Command> = {
  run: { title: "Run, replay or send", key: "Enter" },
  cancel: { title: "Cancel the call, or stop what runs", key: "." },
  example: { title: "Fill with an example", key: "E" },
  link: { title: "Copy link", key: "C", shift: true },
  open: { title: "Open a URL", key: "O", run: () => openDialog({ kind: "open" }) },
  attach: { title: "Attach to a browser", key: "O", shift: true, run: () => openDialog({ kind: "attach" }) },
  demo: { title: "Try the demo", run: openDemo },
  project: { title: "Open a project", run: chooseProject },
  reload: { title: "Reload the page", key: "R", run: () => withCurrentPage(({ id }) => actOn(id, "reload")) },
  doctor: { title: "Why is my tool missing?", key: "D", run: diagnose },
  newChat: { title: "Start a conversation with a model", key: "N", run: () => startChat() },
  saveChat: { title: "Save the conversation as a test" },
  offer: { title: "Show the tools that the model is offered" },
  search: { title: "Search tools", key: "P" },
  filter: { title: "Filter the log", key: "F" },
  log: { title: "Move to the log", key: "L" },
  showAll: { title: "Show all origins" },
  export: { title: "Export a report", key: "S", run: () => openDialog({ kind: "export" }) },
  import: { title: "Import a report", run: importReport },
  forget: { title: "Delete calls from the log", run: () => openDialog({ kind: "forget" }) },
  inspect: { title: "Go to Inspect", key: "1", run: () => update({ section: "inspect" }) },
  findings: { title: "Go to Findings", key: "2", run: () => update({ section: "findings" }) },
  figures: { title: "Go to Figures", key: "3", run: () => update({ section: "figures" }) },
  checks: { title: "Go to Tests", key: "4", run: () => update({ section: "checks" }) },
  rules: { title: "Go to Rules", key: "5", run: () => update({ section: "rules" }) },
  agents: { title: "Go to Agents", key: "6", run: () => update({ section: "agents" }) },
  chat: { title: "Go to Chat", key: "7", run: () => update({ section: "chat" }) },
  evals: { title: "Go to Evals", key: "8", run: () => update({ section: "evals" }) },
  palette: { title: "Search commands and tools", key: "K", run: () => openDialog({ kind: "palette" }) },
  quit: { title: "Quit", key: "Q", run: () => attempt(quit(false)) },
};

export const IS_MAC = navigator.platform.startsWith("Mac");

export function runCommand(name: string): void {
  (COMMANDS[name]?.run ?? (() => press(name)))();
}

export function onShortcut(event: KeyboardEvent): void {
  if (!(IS_MAC ? event.metaKey : event.ctrlKey) || event.altKey || document.querySelector("dialog[open]")) return;
  const pressed = ({ key, shift = false }: Command): boolean =>
    key?.toLowerCase() === event.key.toLowerCase() && shift === event.shiftKey;
  const [name] = Object.entries(COMMANDS).find(([, command]) => pressed(command)) ?? [];
  if (!name) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat) runCommand(name);
}
