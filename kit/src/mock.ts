import { TOOL_NAME } from "./checks.js";
import type { ModelContext, RegisterOptions } from "./model-context.js";
import type { Tool, ToolContext } from "./tool.js";

export interface WebMcpMock {
  /** Assign it to `globalThis.document`, or copy its `modelContext` to a simulated DOM's document. */
  readonly document: { readonly modelContext: ModelContext };
  /** The tools that are registered now, by name. */
  readonly registeredTools: ReadonlyMap<string, Tool>;
  /** Waits for what `waitForToolsUntil` was given, then runs a tool's `execute` and settles as it does. */
  invokeTool(name: string, input?: unknown, context?: Partial<ToolContext>): Promise<unknown>;
}

/** A stand-in for the browser's WebMCP, for unit tests. */
export function createWebMcpMock(): WebMcpMock {
  const registeredTools = new Map<string, Tool>();
  const pending = new Set<Promise<unknown>>();

  function waitForToolsUntil(registered: Promise<unknown>): void {
    const settled: Promise<unknown> = Promise.allSettled([registered]).then(() => pending.delete(settled));
    pending.add(settled);
  }

  async function registerTool(tool: Tool, { signal }: RegisterOptions = {}): Promise<void> {
    const { name, description, execute } = tool;
    if (typeof execute !== "function") throw new TypeError(`The execute of "${name}" is not a function`);
    if (registeredTools.has(name)) refuse(`Duplicate tool name "${name}"`);
    if (!name || !TOOL_NAME.test(name)) refuse(`Invalid tool name "${name}"`);
    if (!description) refuse(`Description is required for "${name}"`);
    signal?.throwIfAborted();

    registeredTools.set(name, tool);
    signal?.addEventListener("abort", () => registeredTools.delete(name), { once: true });
    // The browser confirms later, and rejects if the tool was withdrawn in between.
    await Promise.resolve();
    signal?.throwIfAborted();
  }

  async function invokeTool(name: string, input: unknown = {}, context?: Partial<ToolContext>): Promise<unknown> {
    while (pending.size > 0) await Promise.all(pending);
    const tool = registeredTools.get(name);
    if (!tool) {
      throw new Error(`Tool not found: "${name}". Registered tools: ${[...registeredTools.keys()].join(", ") || "none"}`);
    }
    return tool.execute(input, { ...context, signal: context?.signal ?? new AbortController().signal });
  }

  return { document: { modelContext: { registerTool, waitForToolsUntil } }, registeredTools, invokeTool };
}

function refuse(message: string): never {
  throw new DOMException(message, "InvalidStateError");
}
