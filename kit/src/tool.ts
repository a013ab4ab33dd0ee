import { checkNameAndDescription, fail } from "./checks.js";
import { parseInput, toJsonSchema, type InputSchema, type JsonSchema } from "./schema.js";

export interface ToolAnnotations {
  /** The tool changes nothing. */
  readOnlyHint?: boolean;
  /** The result holds text that the site does not vouch for, such as reviews. */
  untrustedContentHint?: boolean;
  /** The effect matters and is hard to undo, such as a purchase. */
  consequentialHint?: boolean;
}

export interface ToolContext {
  /** Aborted when the caller cancels. */
  signal: AbortSignal;
}

interface ToolMetadata {
  readonly name: string;
  readonly description: string;
  readonly title?: string;
  readonly annotations?: ToolAnnotations;
}

/** A tool as its author writes it. */
export interface ToolSpec<Input = unknown, Result = unknown> extends ToolMetadata {
  readonly inputSchema: InputSchema<Input>;
  readonly execute: (input: NoInfer<Input>, context: ToolContext) => Result | PromiseLike<Result>;
}

/** A tool as the browser takes it. */
export interface Tool<Result = unknown> extends ToolMetadata {
  readonly inputSchema: JsonSchema;
  readonly execute: (input?: unknown, context?: Partial<ToolContext>) => Promise<Result>;
}

const definedTools = new WeakSet<object>();

/** Checks a spec, and returns a tool that parses each input before the handler runs. Touches no browser API. */
export function defineTool<Input, Result>(spec: ToolSpec<Input, Result>): Tool<Result> {
  const { name, description, inputSchema, execute } = spec;
  checkNameAndDescription(name, description);
  if (typeof execute !== "function") fail(name, "execute must be a function");

  const tool: Tool<Result> = {
    ...spec,
    inputSchema: toJsonSchema(name, inputSchema),
    async execute(input = {}, context) {
      const signal = context?.signal ?? new AbortController().signal;
      const parsed = await parseInput(name, inputSchema, input);
      // A handler that listens for `abort` would miss one that came while parsing.
      signal.throwIfAborted();
      return execute(parsed, { ...context, signal });
    },
  };
  definedTools.add(tool);
  return tool;
}

/** Defines a spec, and lets through what `defineTool` has already checked. */
export function toTool<Input>(spec: ToolSpec<Input> | Tool): Tool {
  return definedTools.has(spec) ? (spec as Tool) : defineTool(spec as ToolSpec<Input>);
}
