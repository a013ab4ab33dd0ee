import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { createProject, guideFiles, kitFolder, serve, temporaryFolder } from "./support/project.js";

const binary = process.env.WEBMCP_BIN ?? join(kitFolder, "../target/debug/webmcp");
const env = { ...process.env, WEBMCP_HOME: temporaryFolder() };

/** Rejects unless the command exits with 0. */
const webmcp = (...args) => promisify(execFile)(binary, args, { env, timeout: 60_000 });
const json = async (...args) => JSON.parse((await webmcp(...args, "--json")).stdout);

test("the inspector lists, runs and finds no fault in the guide's page", async (t) => {
  assert.ok(existsSync(binary), `There is no ${binary}. Run cargo build, or set WEBMCP_BIN.`);
  const site = await serve(createProject(guideFiles()));
  t.after(() => Promise.all([site.close(), webmcp("stop")]));
  await webmcp("open", site.url, "--headless");

  const tools = await json("tools");
  assert.deepEqual(Object.fromEntries(tools.map(({ name, kind }) => [name, kind])), { split_bill: "script", book_table: "form" });
  assert.deepEqual(tools.find(({ name }) => name === "split_bill").inputSchema.required, ["total", "guests"]);

  const split = await json("call", "split_bill", JSON.stringify({ total: 80, guests: 4 }));
  assert.deepEqual([split.status, split.output], ["ok", { each: 22 }]);

  const booking = { time: "19:30", seating: "terrace" };
  const booked = await json("call", "book_table", JSON.stringify(booking));
  assert.deepEqual([booked.status, booked.output], ["ok", booking]);

  assert.deepEqual(await json("lint"), []);
  assert.deepEqual(await json("lint", site.url), []);
});
