import { fail } from "./checks.js";

export type JsonSchema = Record<string, unknown>;

type Converter = (options: { target: "draft-2020-12" }) => JsonSchema;

/**
 * A Standard Schema that also exports JSON Schema, as Zod 4 schemas do.
 * Declared by shape, so that the package needs no dependency even for its types.
 */
export interface InputSchema<Input = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Parsed<Input> | Promise<Parsed<Input>>;
    readonly jsonSchema: { readonly input: Converter };
    readonly types?: { readonly output: Input } | undefined;
  };
}

/** The same for a result: the handler returns a `Result`, and the caller gets what parsing makes of it. */
export interface OutputSchema<Result = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Parsed<unknown> | Promise<Parsed<unknown>>;
    readonly jsonSchema: { readonly output: Converter };
    readonly types?: { readonly input: Result } | undefined;
  };
}

type Parsed<Input> = { readonly value: Input; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

/** Describes the caller's side of parsing: an input field with a default may be left out, and an output field is there. */
export function toJsonSchema(tool: string, side: "input" | "output", schema: InputSchema | OutputSchema): JsonSchema {
  const converter = schema?.["~standard"]?.jsonSchema as Record<typeof side, Converter> | undefined;
  if (!converter) fail(tool, `${side}Schema must be a Standard Schema that exports JSON Schema, such as z.object({}) of Zod 4.2 or later`);
  try {
    // The copy drops the hidden members that Zod attaches to its result.
    return { ...converter[side]({ target: "draft-2020-12" }) };
  } catch (error) {
    fail(tool, `${side}Schema has no JSON Schema form (${error})`);
  }
}

export function describeIssues(issues: readonly Issue[], whole: string): string {
  return issues.map((issue) => describeIssue(issue, whole)).join("; ");
}

function describeIssue({ path = [], message }: Issue, whole: string): string {
  const keys = path.map((segment) => String(typeof segment === "object" ? segment.key : segment));
  return `${keys.join(".") || whole}: ${message}`;
}
