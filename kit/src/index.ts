export { respondToAgentSubmit } from "./agent-submit.js";
export { defineDeclarativeTool, type DeclarativeToolSpec } from "./declarative-tool.js";
export { toMcpwasmSkillSource, type SkillOptions } from "./mcpwasm.js";
export { createWebMcpMock, type WebMcpMock } from "./mock.js";
export { supportsWebMcp, waitForToolsUntil, type ModelContext, type RegisterOptions } from "./model-context.js";
export { registerTool } from "./register.js";
export type { InputSchema, JsonSchema, OutputSchema } from "./schema.js";
export { defineTool, type Refusal, type Tool, type ToolAnnotations, type ToolContext, type ToolSpec } from "./tool.js";
