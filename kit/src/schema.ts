import { fail } from "./checks.js";

export type JsonSchema = Record<string, unknown>;

/**
 * A Standard Schema that also exports JSON Schema, as Zod 4 schemas do.
 * Declared by shape, so that the package needs no dependency even for its types.
 */
export interface InputSchema<Input = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => Parsed<Input> | Promise<Parsed<Input>>;
    readonly jsonSchema: { readonly input: (options: { target: "draft-2020-12" }) => JsonSchema };
    readonly types?: { readonly output: Input } | undefined;
  };
}

type Parsed<Input> = { readonly value: Input; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

/** Describes what a caller sends, not what parsing yields: a field with a default may be left out. */
export function toJsonSchema(tool: string, schema: InputSchema): JsonSchema {
  const converter = schema?.["~standard"]?.jsonSchema;
  if (!converter) fail(tool, "inputSchema must be a Standard Schema that exports JSON Schema, such as z.object({}) of Zod 4.2 or later");
  try {
    // The copy drops the hidden members that Zod attaches to its result.
    return { ...converter.input({ target: "draft-2020-12" }) };
  } catch (error) {
    fail(tool, `inputSchema has no JSON Schema form (${error})`);
  }
}

export async function parseInput<Input>(tool: string, schema: InputSchema<Input>, input: unknown): Promise<Input> {
  const parsed = await schema["~standard"].validate(input);
  if (!parsed.issues) return parsed.value;
  throw new TypeError(`Invalid input for ${tool}. Correct this and call again: ${parsed.issues.map(describeIssue).join("; ")}`);
}

function describeIssue({ path = [], message }: Issue): string {
  const keys = path.map((segment) => String(typeof segment === "object" ? segment.key : segment));
  return `${keys.join(".") || "input"}: ${message}`;
}
