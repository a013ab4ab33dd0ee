import assert from "node:assert/strict";
import { test } from "node:test";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { defineTool } from "webmcp-kit";
import { z } from "zod";
import { captureConsole, stubDocument } from "./support/globals.js";
import { refusalText, spec } from "./support/spec.js";

test("keeps the metadata, and touches no browser API", (t) => {
  const get = t.mock.fn();
  stubDocument(t, { get });
  const { name, title, annotations } = defineTool(spec({ title: "Greet", annotations: { readOnlyHint: true } }));
  assert.deepEqual([name, title, annotations], ["greet", "Greet", { readOnlyHint: true }]);
  assert.equal(get.mock.callCount(), 0);
});

for (const [member, values, message] of [
  ["name", ["", " ", undefined, null, 7, Symbol()], /name must be a non-empty string/],
  ["name", ["two words", "café", "a/b", "line\n", "n".repeat(129)], /name must be 1 to 128 characters/],
  ["description", ["", " \n", undefined, {}], /"greet": description must be a non-empty string/],
  ["execute", [undefined, "run"], /"greet": execute must be a function/],
  ["inputSchema", [undefined, { type: "object" }, v.object({})], /"greet": inputSchema must be a Standard Schema/],
  ["inputSchema", [z.object({ when: z.date() })], /"greet": inputSchema has no JSON Schema form.*Date/],
  ["outputSchema", [{ type: "object" }], /"greet": outputSchema must be a Standard Schema/],
]) {
  test(`throws ${message}`, (t) => {
    captureConsole(t, "warn");
    for (const value of values) assert.throws(() => defineTool(spec({ [member]: value })), message);
  });
}

test("warns only above the advised lengths", (t) => {
  const warnings = captureConsole(t, "warn");
  defineTool(spec({ name: "Az09_.-".padEnd(30, "n"), description: "🙂".repeat(500) }));
  assert.deepEqual(warnings, []);
  defineTool(spec({ name: "n".repeat(31), description: "d".repeat(501) }));
  defineTool(spec({ name: "n".repeat(128) }));
  assert.match(warnings.join("\n"), /name has 31 .* 30\n.*description has 501 .* 500\n.*name has 128 /);
});

test("describes what a caller sends, and hands over what parsing yields", async () => {
  const inputSchema = z.object({ word: z.string().transform((word) => word.length), loud: z.boolean().default(false) });
  const tool = defineTool(spec({ inputSchema }));
  assert.deepEqual(tool.inputSchema.properties, { word: { type: "string" }, loud: { type: "boolean", default: false } });
  assert.deepEqual(tool.inputSchema.required, ["word"]);
  assert.deepEqual(await tool.execute({ word: "four" }), { word: 4, loud: false });
});

test("names every bad field by its path, and never runs the handler", async (t) => {
  const execute = t.mock.fn();
  const inputSchema = z.object({ lines: z.array(z.object({ size: z.enum(["S", "M"]) })), note: z.string() });
  const tool = defineTool(spec({ inputSchema, execute }));
  assert.match(refusalText(await tool.execute({ lines: [{ size: "XL" }] })), /lines\.0\.size: .*"S"\|"M"; note: .*expected string/);
  assert.match(refusalText(await tool.execute(null)), /input: .*expected object/);
  assert.equal(execute.mock.callCount(), 0);
});

test("waits for asynchronous checks", async () => {
  const inputSchema = z.object({ who: z.string().refine(async (who) => who !== "nobody", "is unknown") });
  assert.match(refusalText(await defineTool(spec({ inputSchema })).execute({ who: "nobody" })), /who: is unknown/);
});

test("works with another Standard Schema library", async () => {
  const inputSchema = toStandardJsonSchema(v.object({ who: v.string(), times: v.optional(v.number(), 2) }));
  const tool = defineTool(spec({ inputSchema }));
  assert.deepEqual(tool.inputSchema.required, ["who"]);
  assert.deepEqual(await tool.execute({ who: "world" }), { who: "world", times: 2 });
  assert.match(refusalText(await tool.execute({ who: 1 })), /who: Invalid type/);
});

test("passes the caller's signal on, and supplies one when there is none", async () => {
  const tool = defineTool(spec({ inputSchema: z.object({}), execute: (_, { signal }) => signal }));
  const { signal } = new AbortController();
  assert.equal(await tool.execute({}, { signal }), signal);
  assert.ok((await tool.execute()) instanceof AbortSignal);
});

test("does not start a handler whose call was canceled during parsing", async () => {
  const caller = new AbortController();
  const call = defineTool(spec()).execute({ who: "world" }, { signal: caller.signal });
  caller.abort();
  await assert.rejects(call, { name: "AbortError" });
});

test("describes and parses a result with outputSchema, and lets a refusal through", async () => {
  const outputSchema = z.object({ id: z.int(), tags: z.array(z.string()).default([]) });
  const returning = (result) => defineTool(spec({ outputSchema, execute: () => result }));
  const call = (result) => returning(result).execute({ who: "world" });
  assert.deepEqual(returning().outputSchema.required, ["id", "tags"]);
  assert.deepEqual(await call({ id: 1, internal: true }), { id: 1, tags: [] });
  await assert.rejects(call({ id: "1" }), /it ran, but its result breaks outputSchema: id: /);
  assert.equal(refusalText(await call({ isError: true, content: [{ type: "text", text: "No." }] })), "No.");
  assert.equal("outputSchema" in defineTool(spec()), false);
});
