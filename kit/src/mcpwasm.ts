import { toTool, type Tool, type ToolSpec } from "./tool.js";

export interface SkillOptions {
  /** JavaScript statements, copied as they are into `handler(args)`. */
  handlerBody?: string;
}

/** The text of a mcpwasm `tool.js`. Its sandbox has no DOM, so the definition carries over but `execute` cannot. */
export function toMcpwasmSkillSource<Input>(tool: Tool | ToolSpec<Input>, { handlerBody }: SkillOptions = {}): string {
  const { name, description, inputSchema } = toTool(tool);
  const reminder = `The skill "${name}" has no handler yet. Write one here, or pass handlerBody to toMcpwasmSkillSource.`;
  return `registerTool({
  name: ${literal(name)},
  description: ${literal(description)},
  inputSchema: ${literal(inputSchema)},
  handler(args) {
    ${handlerBody ?? `throw new Error(${literal(reminder)});`}
  },
});
`;
}

function literal(value: unknown): string {
  // JSON is JavaScript, except that a plain "__proto__" key would set the prototype.
  return JSON.stringify(value, null, 2)
    .replace(/(\n +)"__proto__":/g, '$1["__proto__"]:')
    .replaceAll("\n", "\n  ");
}
