import { checkNameAndDescription, fail } from "./checks.js";
import { describeIssues, toJsonSchema, type InputSchema, type JsonSchema, type OutputSchema } from "./schema.js";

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

/** A failure as a result. Unlike a thrown error, its text also reaches a caller inside the page. */
export interface Refusal {
  readonly isError: true;
  readonly content: readonly { readonly type: "text"; readonly text: string }[];
}

/** A tool as its author writes it. `Allowed` is what its `outputSchema` takes. */
export interface ToolSpec<Input = unknown, Result = unknown, Allowed = unknown> extends ToolMetadata {
  readonly inputSchema: InputSchema<Input>;
  readonly outputSchema?: OutputSchema<Allowed>;
  readonly execute: (input: NoInfer<Input>, context: ToolContext) => Result | Refusal | PromiseLike<Result | Refusal>;
}

/** A tool as the browser takes it. */
export interface Tool<Result = unknown> extends ToolMetadata {
  readonly inputSchema: JsonSchema;
  readonly outputSchema?: JsonSchema;
  readonly execute: (input?: unknown, context?: Partial<ToolContext>) => Promise<Result | Refusal>;
}

const definedTools = new WeakSet<object>();

/** Checks a spec, and returns a tool that parses each input before the handler runs. Touches no browser API. */
export function defineTool<Input, Result extends Allowed, Allowed = unknown>(spec: ToolSpec<Input, Result, Allowed>): Tool<Result> {
  checkNameAndDescription(spec.name, spec.description);
  if (typeof spec.execute !== "function") fail(spec.name, "execute must be a function");
  const tool = withParsing(spec);
  definedTools.add(tool);
  return tool;
}

export function isDefined<Input>(spec: ToolSpec<Input> | Tool): spec is Tool {
  return definedTools.has(spec);
}

/** Defines a spec, and lets through what `defineTool` has already checked. */
export function toTool<Input>(spec: ToolSpec<Input> | Tool): Tool {
  return isDefined(spec) ? spec : defineTool(spec);
}

/** `defineTool` without its checks and warnings. */
export function withParsing<Input, Result>(spec: ToolSpec<Input, Result>): Tool<Result> {
  const { outputSchema, ...members } = spec;
  const { name, inputSchema, execute } = spec;
  return {
    ...members,
    inputSchema: toJsonSchema(name, "input", inputSchema),
    ...(outputSchema && { outputSchema: toJsonSchema(name, "output", outputSchema) }),
    // Chromium 150 passes no context.
    async execute(input = {}, context) {
      const signal = context?.signal ?? new AbortController().signal;
      const parsed = await inputSchema["~standard"].validate(input);
      if (parsed.issues) {
        const text = `Invalid input for ${name}. Correct this and call again: ${describeIssues(parsed.issues, "input")}`;
        return { isError: true, content: [{ type: "text", text }] };
      }
      // A handler that listens for `abort` would miss one that came while parsing.
      signal.throwIfAborted();
      const result = await execute(parsed.value, { ...context, signal });
      if (!outputSchema || (result as Partial<Refusal> | undefined)?.isError === true) return result;

      const output = await outputSchema["~standard"].validate(result);
      if (output.issues) fail(name, `it ran, but its result breaks outputSchema: ${describeIssues(output.issues, "result")}`);
      return output.value as Result;
    },
  };
}
