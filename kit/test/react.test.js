import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { useTool } from "webmcp-kit/react";
import { useChromium } from "./support/chromium.js";
import { captureConsole } from "./support/globals.js";
import { kitFolder } from "./support/project.js";
import { spec } from "./support/spec.js";

describe("useTool under StrictMode", () => {
  const open = useChromium({ folder: join(kitFolder, "test/support/react") });

  async function mount(t) {
    const host = await open(t);
    await host.run(({ render }) => render({}));
    return host;
  }

  test("runs the latest handler, and does not register again on a render", async (t) => {
    const { run, invoke } = await mount(t);
    const registrations = await run(({ registrations }) => registrations());
    assert.equal(registrations, 2, "StrictMode withdraws the first at once");
    assert.deepEqual(await invoke("count", { by: 2 }), { before: 0 });
    assert.deepEqual(await invoke("count", { by: 1 }), { before: 2 });
    assert.deepEqual(await run(({ registrations, problems }) => [registrations(), problems]), [registrations, []]);
  });

  test("follows its definition, enabled and unmounting", async (t) => {
    const { run, tools } = await mount(t);
    const titles = async () => (await tools()).map(({ title }) => title);
    await run(({ render }) => render({ title: "One" }));
    assert.deepEqual(await titles(), ["One"]);
    await run(({ render }) => render({ title: "One", enabled: false }));
    assert.deepEqual(await titles(), []);
    await run(({ render }) => render({ title: "Two" }));
    assert.deepEqual(await titles(), ["Two"]);
    await run(({ render }) => render(null));
    assert.deepEqual(await titles(), []);
    assert.deepEqual(await run(({ problems }) => problems), []);
  });

  test("takes the new code of a hot reload, and keeps the state", async (t) => {
    const { run, invoke, tools } = await mount(t);
    await invoke("count", { by: 1 });
    await run(({ hotReload }) => hotReload("Count in tens.", 10));
    assert.deepEqual((await tools()).map(({ description }) => description), ["Count in tens."]);
    await invoke("count", { by: 1 });
    assert.deepEqual(await invoke("count", { by: 0 }), { before: 11 });
    assert.deepEqual(await run(({ problems }) => problems), []);
  });
});

test("useTool does nothing on a server", (t) => {
  const warnings = captureConsole(t, "warn");
  assert.equal(renderToString(createElement(() => (useTool(spec()), "Hello"))), "Hello");
  assert.deepEqual(warnings, []);
});
