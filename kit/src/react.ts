import { useEffect, useInsertionEffect, useRef } from "react";
import type { RegisterOptions } from "./model-context.js";
import { registerChecked } from "./register.js";
import { isDefined, toTool, withParsing, type Tool, type ToolSpec } from "./tool.js";

export interface UseToolOptions extends Pick<RegisterOptions, "exposedTo"> {
  /** While it is `false`, the tool is not registered. */
  enabled?: boolean;
}

/**
 * Offers a tool while the component is mounted. A call runs the handler of the latest render, and the tool is
 * registered again only when its definition changes, so the spec may be written inline.
 */
export function useTool<Input, Allowed = unknown>(spec: ToolSpec<Input, NoInfer<Allowed>, Allowed>, options?: UseToolOptions): void;
export function useTool(tool: Tool, options?: UseToolOptions): void;
export function useTool<Input>(spec: ToolSpec<Input> | Tool, { enabled = true, exposedTo }: UseToolOptions = {}): void {
  const tool = isDefined(spec) ? spec : withParsing(spec);
  const latest = useRef(tool);
  // This runs as the render is committed, so no call finds a handler that is older than the screen.
  useInsertionEffect(() => {
    latest.current = tool;
  });

  // JSON leaves out `execute`, which is new in each render.
  const definition = JSON.stringify([tool, exposedTo]);
  useEffect(() => {
    if (!enabled) return;
    const registration = new AbortController();
    registerChecked(
      { ...toTool(spec), execute: (input, context) => latest.current.execute(input, context) },
      { signal: registration.signal, ...(exposedTo && { exposedTo }) },
    );
    return () => registration.abort();
  }, [definition, enabled]);
}
