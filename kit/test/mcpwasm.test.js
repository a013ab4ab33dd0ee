import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { defineTool, toMcpwasmSkillSource } from "webmcp-kit";
import { z } from "zod";
import { spec } from "./support/spec.js";

/** Runs a `tool.js` where `registerTool` is the only global beyond the language's own. */
function load(source) {
  const skills = [];
  runInNewContext(source, { registerTool: (skill) => skills.push(skill) });
  assert.equal(skills.length, 1);
  return skills[0];
}

test("carries the definition over, whatever its text", () => {
  const text = '"\'`${1}\\ */ </script> $& \n\u2028 \ud83d\n  "__proto__": "}); throw 1; //';
  const field = z.string().describe(text).meta({ examples: [{ ["__proto__"]: 1 }] });
  const tool = defineTool(spec({ description: text, inputSchema: z.object({ [text]: field }) }));
  const { name, description, inputSchema } = load(toMcpwasmSkillSource(tool));
  assert.deepEqual([name, description], ["greet", text]);
  assert.match(JSON.stringify(inputSchema), /\{"__proto__":1\}/);
  assert.equal(JSON.stringify(inputSchema), JSON.stringify(tool.inputSchema));
});

test("runs the given body unchanged", () => {
  const { handler } = load(toMcpwasmSkillSource(spec(), { handlerBody: "return `Hello,\n${args.who}`; // to the end" }));
  assert.equal(handler({ who: "world" }), "Hello,\nworld");
});

test("without a body, leaves execute behind and throws a reminder", () => {
  const source = toMcpwasmSkillSource(defineTool(spec({ execute: () => "only in a page" })));
  assert.doesNotMatch(source, /only in a page/);
  assert.throws(() => load(source).handler({}), /"greet" has no handler yet/);
});
