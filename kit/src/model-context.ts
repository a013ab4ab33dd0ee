import type { Tool } from "./tool.js";

export interface RegisterOptions {
  /** Aborting it unregisters the tool. */
  signal?: AbortSignal;
  /** Other origins that may see and call the tool. */
  exposedTo?: readonly string[];
}

/** The part of `document.modelContext` that the kit uses. */
export interface ModelContext {
  registerTool(tool: Tool, options?: RegisterOptions): Promise<void>;
  waitForToolsUntil?(registered: Promise<unknown>): void;
}

export function findModelContext(): ModelContext | null {
  try {
    const { modelContext } = document as { modelContext?: ModelContext | null };
    return typeof modelContext === "object" ? modelContext : null;
  } catch {
    // Servers and workers have no `document`.
    return null;
  }
}

/** Whether this page can register tools. Safe to call anywhere, on a server too. */
export function supportsWebMcp(): boolean {
  return findModelContext() !== null;
}

/** Tells agents that more tools are coming until the promise settles. Returns whether the browser can pass that on. */
export function waitForToolsUntil(registered: Promise<unknown>): boolean {
  const modelContext = findModelContext();
  if (typeof modelContext?.waitForToolsUntil !== "function") return false;
  modelContext.waitForToolsUntil(registered);
  return true;
}
