import type { ReactNode } from "react";
import { COMMANDS, IS_MAC } from "./commands";

export function Keys({ command }: { command: string }): ReactNode {
  const { key, shift } = COMMANDS[command] ?? {};
  const keys = [IS_MAC ? "⌘" : "Ctrl", shift && (IS_MAC ? "⇧" : "Shift"), key === "Enter" ? "↵" : key];
  return key && <kbd>{keys.filter(Boolean).join(IS_MAC ? "" : " ")}</kbd>;
}
