import { about, warn } from "./checks.js";
import { findModelContext, type ModelContext, type RegisterOptions } from "./model-context.js";
import { toTool, type Tool, type ToolSpec } from "./tool.js";

/**
 * Offers a spec, or a tool from `defineTool`, to agents. Returns whether the browser has WebMCP.
 * A broken spec throws in every browser; a later refusal by the browser goes to `console.error`.
 */
export function registerTool<Input, Allowed = unknown>(spec: ToolSpec<Input, NoInfer<Allowed>, Allowed>, options?: RegisterOptions): boolean;
export function registerTool(tool: Tool, options?: RegisterOptions): boolean;
export function registerTool<Input>(spec: ToolSpec<Input> | Tool, options?: RegisterOptions): boolean {
  return registerChecked(toTool(spec), options);
}

export function registerChecked(tool: Tool, options?: RegisterOptions): boolean {
  const modelContext = findModelContext();
  if (!modelContext) {
    warn(tool.name, "not registered, because WebMCP is off or unavailable here");
    return false;
  }
  void registerOrReport(modelContext, tool, options);
  return true;
}

async function registerOrReport(modelContext: ModelContext, tool: Tool, options?: RegisterOptions): Promise<void> {
  try {
    await modelContext.registerTool(tool, options);
  } catch (error) {
    // The browser also rejects when the page withdraws the tool at once, as React's strict mode does. That is no fault.
    const signal = options?.signal;
    if (signal?.aborted && (error === signal.reason || (error as Error | undefined)?.name === "AbortError")) return;
    console.error(about(tool.name, "the browser refused to register it."), error);
  }
}
