// One set of tests for the mock and for Chromium, so that the mock cannot drift from the browser.
// A script given to `run` is sent to the page as text, and so uses only its argument and globals.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import * as kit from "webmcp-kit";
import { z } from "zod";
import { useChromium } from "./support/chromium.js";
import { stubDocument } from "./support/globals.js";
import { refusalText, spec } from "./support/spec.js";

describe("the mock", () => behavesLikeWebMcp(openMock));
describe("Chromium", () => behavesLikeWebMcp(useChromium()));

describe("a caller inside the page", () => {
  const open = useChromium();

  test("reads what is wrong with its input", async (t) => {
    const { run } = await open(t);
    const result = await run(async ({ registerTool, spec }) => {
      registerTool(spec());
      const [tool] = await document.modelContext.getTools();
      // Chromium 150 takes input as JSON text.
      return document.modelContext.executeTool(tool, typeof tool.inputSchema === "string" ? "{}" : {});
    });
    assert.match(refusalText(JSON.parse(result)), /Invalid input for greet.*who: /);
  });
});

function openMock(t) {
  const mock = kit.createWebMcpMock();
  stubDocument(t, { value: mock.document });
  return {
    run: async (script) => script({ ...kit, z, spec }),
    tools: async () => [...mock.registeredTools.values()],
    invoke: mock.invokeTool,
  };
}

function behavesLikeWebMcp(open) {
  test("lists a registered tool with its definition", async (t) => {
    const host = await open(t);
    assert.equal(await host.run(({ supportsWebMcp }) => supportsWebMcp()), true);
    assert.equal(await host.run(({ registerTool, spec }) => registerTool(spec({ title: "Greet" }))), true);
    const [{ name, title, description, inputSchema }] = await host.tools();
    assert.deepEqual([name, title, description, inputSchema.required], ["greet", "Greet", "Greet someone.", ["who"]]);
  });

  test("runs a tool on parsed input", async (t) => {
    const host = await open(t);
    await host.run(({ registerTool, defineTool, spec }) => registerTool(defineTool(spec())));
    assert.deepEqual(await host.invoke("greet", { who: "world", extra: 1 }), { who: "world", times: 1 });
  });

  test("tells the caller what is wrong with its input", async (t) => {
    const host = await open(t);
    await host.run(({ registerTool, spec }) => registerTool(spec()));
    assert.match(refusalText(await host.invoke("greet", { times: 0 })), /Invalid input for greet.*who: .*string.*times: Too small/);
  });

  test("passes on a handler's error", async (t) => {
    const host = await open(t);
    await host.run(({ registerTool, spec }) => registerTool(spec({ execute: () => Promise.reject(new Error("Nobody home")) })));
    await assert.rejects(host.invoke("greet", { who: "world" }), /Nobody home/);
  });

  test("rejects a call to an unknown tool", async (t) => {
    const host = await open(t);
    await assert.rejects(host.invoke("greet"), /Tool not found/);
  });

  test("gives each call a live signal of its own", async (t) => {
    const host = await open(t);
    await host.run(({ spec }) => {
      const seen = new Set();
      const execute = (_, { signal }) => ({ signals: seen.add(signal).size, aborted: signal.aborted });
      return document.modelContext.registerTool(spec({ inputSchema: undefined, execute }));
    });
    await host.invoke("greet");
    assert.deepEqual(await host.invoke("greet"), { signals: 2, aborted: false });
  });

  test("aborts the handler's signal when the caller cancels", async (t) => {
    const host = await open(t);
    await host.run(({ registerTool, spec }) => {
      globalThis.started = new Promise((onStart) => {
        const execute = (_, { signal }) => {
          globalThis.aborted = new Promise((resolve) => signal.addEventListener("abort", () => resolve(signal.aborted)));
          onStart();
          return globalThis.aborted.then(() => signal.throwIfAborted());
        };
        registerTool(spec({ execute }));
      });
    });
    const caller = new AbortController();
    const rejected = assert.rejects(host.invoke("greet", { who: "world" }, { signal: caller.signal }));
    await host.run(() => globalThis.started);
    caller.abort();
    await rejected;
    assert.equal(await host.run(() => globalThis.aborted), true);
  });

  test("refuses a duplicate, which is reported, and keeps the first", async (t) => {
    const host = await open(t);
    t.mock.method(console, "error");
    const report = await host.run(
      ({ registerTool, spec }) =>
        new Promise((resolve) => {
          console.error = (...parts) => resolve(parts.join(" "));
          const second = new AbortController();
          registerTool(spec({ execute: () => "first" }));
          registerTool(spec({ execute: () => "second" }), { signal: second.signal });
          second.abort();
        }),
    );
    assert.match(report, /"greet".*refused.*InvalidStateError: Duplicate tool name/);
    assert.equal(await host.invoke("greet", { who: "world" }), "first");
  });

  test("unregisters on abort, and frees the name without a complaint", async (t) => {
    const host = await open(t);
    t.mock.method(console, "error");
    await host.run(({ registerTool, spec }) => {
      globalThis.reports = [];
      console.error = (message) => globalThis.reports.push(message);
      const registration = new AbortController();
      registerTool(spec(), { signal: registration.signal });
      registration.abort();
    });
    assert.deepEqual(await host.tools(), []);
    await host.run(({ registerTool, spec }) => registerTool(spec({ execute: () => "again" })));
    assert.equal(await host.invoke("greet", { who: "world" }), "again");
    assert.deepEqual(await host.run(() => globalThis.reports), []);
  });

  test("rejects faulty and withdrawn registrations with the same errors", async (t) => {
    const host = await open(t);
    const errors = await host.run(() => {
      const attempt = (members, options) =>
        document.modelContext
          .registerTool({ name: "raw", description: "Raw.", execute() {}, ...members }, options)
          .catch((error) => error.name);
      const withdrawn = new AbortController();
      const attempts = [
        attempt({ name: "two words" }),
        attempt({ description: "" }),
        attempt({ execute: 1 }),
        attempt({}, { signal: AbortSignal.abort() }),
        attempt({}, { signal: withdrawn.signal }),
      ];
      withdrawn.abort();
      return Promise.all(attempts);
    });
    assert.deepEqual(errors, ["InvalidStateError", "InvalidStateError", "TypeError", "AbortError", "AbortError"]);
    assert.deepEqual(await host.tools(), []);
  });
}
