// Compiled, never run, in a project that has installed the packed kit.
import {
  createWebMcpMock,
  defineDeclarativeTool,
  defineTool,
  registerTool,
  respondToAgentSubmit,
  supportsWebMcp,
  toMcpwasmSkillSource,
  waitForToolsUntil,
  type Refusal,
} from "webmcp-kit";
import { useTool } from "webmcp-kit/react";
import { z } from "zod";

const base = {
  name: "repeat",
  description: "Repeat a word.",
  inputSchema: z.object({ word: z.string(), times: z.number().default(2) }),
};

const tool = defineTool({ ...base, execute: async ({ word, times }, { signal }) => (signal.aborted ? "" : word.repeat(times)) });
tool.execute({ word: "hi" }) satisfies Promise<string | Refusal>;

registerTool(tool, { signal: new AbortController().signal, exposedTo: ["https://example.com"] }) satisfies boolean;
registerTool({ ...base, execute: ({ word, times }) => word.repeat(times) });

// @ts-expect-error The schema has no such field.
defineTool({ ...base, execute: ({ phrase }) => phrase });
// @ts-expect-error `times` is a number.
registerTool({ ...base, execute: ({ times }) => times.toUpperCase() });
// @ts-expect-error The annotation is misspelt.
defineTool({ ...base, annotations: { readonlyHint: true }, execute: () => "" });

const outputSchema = z.object({ length: z.number() });
defineTool({ ...base, outputSchema, execute: async ({ word }) => ({ length: word.length }) });
// @ts-expect-error The result does not fit outputSchema.
defineTool({ ...base, outputSchema, execute: ({ word }) => ({ length: word }) });
// @ts-expect-error The result lacks a field.
defineTool({ ...base, outputSchema, execute: () => ({}) });
const refusal: Refusal = { isError: true, content: [{ type: "text", text: "No." }] };
defineTool({ ...base, outputSchema, execute: ({ word }) => (word ? { length: word.length } : refusal) });
// @ts-expect-error The result lacks a field.
useTool({ ...base, outputSchema, execute: () => ({}) });

useTool(tool, { enabled: waitForToolsUntil(Promise.resolve()) });
useTool({ ...base, outputSchema, execute: ({ word }) => ({ length: word.length }) });

const form = document.createElement("form");
defineDeclarativeTool(form, { name: "send", description: "Send.", autoSubmit: supportsWebMcp(), fields: { to: "Recipient." } });
form.addEventListener("submit", (event) => respondToAgentSubmit(event, ({ submitter }) => submitter?.id));

createWebMcpMock().invokeTool("repeat", { word: "hi" }) satisfies Promise<unknown>;
toMcpwasmSkillSource(tool, { handlerBody: "return args.word;" }) satisfies string;
