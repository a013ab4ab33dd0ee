// Compiled, never run, in a project that has installed the packed kit.
import {
  createWebMcpMock,
  defineDeclarativeTool,
  defineTool,
  registerTool,
  respondToAgentSubmit,
  supportsWebMcp,
  toMcpwasmSkillSource,
} from "webmcp-kit";
import { z } from "zod";

const base = {
  name: "repeat",
  description: "Repeat a word.",
  inputSchema: z.object({ word: z.string(), times: z.number().default(2) }),
};

const tool = defineTool({ ...base, execute: async ({ word, times }, { signal }) => (signal.aborted ? "" : word.repeat(times)) });
tool.execute({ word: "hi" }) satisfies Promise<string>;

registerTool(tool, { signal: new AbortController().signal, exposedTo: ["https://example.com"] }) satisfies boolean;
registerTool({ ...base, execute: ({ word, times }) => word.repeat(times) });

// @ts-expect-error The schema has no such field.
defineTool({ ...base, execute: ({ phrase }) => phrase });
// @ts-expect-error `times` is a number.
registerTool({ ...base, execute: ({ times }) => times.toUpperCase() });
// @ts-expect-error The annotation is misspelt.
defineTool({ ...base, annotations: { readonlyHint: true }, execute: () => "" });

const form = document.createElement("form");
defineDeclarativeTool(form, { name: "send", description: "Send.", autoSubmit: supportsWebMcp(), fields: { to: "Recipient." } });
form.addEventListener("submit", (event) => respondToAgentSubmit(event, ({ submitter }) => submitter?.id));

createWebMcpMock().invokeTool("repeat", { word: "hi" }) satisfies Promise<unknown>;
toMcpwasmSkillSource(tool, { handlerBody: "return args.word;" }) satisfies string;
