import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createWebMcpMock, defineTool, registerTool, supportsWebMcp, waitForToolsUntil } from "webmcp-kit";
import { useChromium } from "./support/chromium.js";
import { captureConsole, stubDocument } from "./support/globals.js";
import { spec } from "./support/spec.js";

test("supportsWebMcp is true only for an object, and never throws", (t) => {
  assert.equal(supportsWebMcp(), false);
  for (const value of [undefined, null, 1, {}, { modelContext: null }, { modelContext: "yes" }, { modelContext() {} }]) {
    stubDocument(t, { value });
    assert.equal(supportsWebMcp(), false);
  }
  stubDocument(t, { get: assert.fail });
  assert.equal(supportsWebMcp(), false);
  stubDocument(t, { value: { modelContext: {} } });
  assert.equal(supportsWebMcp(), true);
});

test("without WebMCP, a broken spec still throws and a sound one warns", (t) => {
  const warnings = captureConsole(t, "warn");
  assert.throws(() => registerTool(spec({ name: "two words" })), /name must be/);
  assert.equal(registerTool(spec()), false);
  assert.match(warnings.join("\n"), /^WebMCP tool "greet": not registered.*$/);
});

test("passes the signal and exposedTo on", (t) => {
  const modelContext = { registerTool: t.mock.fn() };
  stubDocument(t, { value: { modelContext } });
  const options = { signal: new AbortController().signal, exposedTo: ["https://example.com"] };
  registerTool(spec(), options);
  assert.deepEqual(modelContext.registerTool.mock.calls[0].arguments[1], options);
});

test("reports a refusal that is thrown rather than rejected", (t) => {
  const errors = captureConsole(t, "error");
  stubDocument(t, { value: { modelContext: { registerTool: () => assert.fail("Not allowed") } } });
  assert.equal(registerTool(spec()), true);
  assert.match(errors[0], /"greet".*Not allowed/);
});

test("the mock holds the very tool that was registered, and names it to a caller who misses", async (t) => {
  const mock = createWebMcpMock();
  stubDocument(t, { value: mock.document });
  const tool = defineTool(spec());
  registerTool(tool);
  assert.equal(mock.registeredTools.get("greet"), tool);
  assert.equal(createWebMcpMock().registeredTools.size, 0);
  await assert.rejects(mock.invokeTool("great"), /"great". Registered tools: greet/);
});

test("waitForToolsUntil holds the mock's calls, and does nothing where the browser lacks it", async (t) => {
  assert.equal(waitForToolsUntil(Promise.resolve()), false);
  stubDocument(t, { value: { modelContext: {} } });
  assert.equal(waitForToolsUntil(Promise.resolve()), false);

  const mock = createWebMcpMock();
  stubDocument(t, { value: mock.document });
  assert.equal(waitForToolsUntil(new Promise(setImmediate).then(() => registerTool(spec()))), true);
  waitForToolsUntil(Promise.reject(new Error("Offline")));
  assert.deepEqual(await mock.invokeTool("greet", { who: "world" }), { who: "world", times: 1 });
});

describe("Chromium with WebMCP off", () => {
  const open = useChromium({ webMcp: false });

  test("registers nothing, and says so", async (t) => {
    const { run } = await open(t);
    assert.deepEqual(await run(({ supportsWebMcp, registerTool, spec }) => [supportsWebMcp(), registerTool(spec())]), [false, false]);
  });
});
