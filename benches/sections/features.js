// Every other feature of the CLI and the MCP server.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Inspector } from "../rig/inspector.js";
import { connect, textOf } from "../rig/mcp.js";
import { repeat, time } from "../rig/measure.js";
import { compareSizes } from "../rig/sizes.js";

export function features(browser, { rounds }) {
  return compareSizes(async (size, note) => {
    const inspector = await Inspector.attachedTo(browser);
    await browser.show(size);
    const input = Object.fromEntries(Array.from({ length: size.fields }, (_, index) => [`field${index}`, "text"]));
    const bench = {
      inspector,
      input,
      size,
      measure: (feature, work, holds) =>
        repeat(rounds, async (round) => {
          const check = (result) => assert(holds(result), `${feature}: ${JSON.stringify(result).slice(0, 500)}`);
          note(feature, await time(() => work(round), check));
        }),
    };
    await commands(browser, bench, rounds);
    await requests(bench);
  });
}

async function commands(browser, { inspector, input, size, measure }, rounds) {
  const file = (name) => join(inspector.folder, name);
  const lastItem = `Lamp ${100_000 + size.items - 1}`;
  const has = (text) => (output) => output.includes(text);
  const wrote = (name, text) => () => readFileSync(file(name), "utf8").includes(text);
  const json = (holds) => (output) => holds(JSON.parse(output));
  const command = (feature, args, holds) => measure(feature, () => inspector.run(...args), holds);

  await command("`status`", ["status"], has(browser.version));
  await command("`pages`", ["pages"], has("Benchmark"));
  await command("`tools`", ["tools"], has("catalog"));
  await command(
    "`tools --json`",
    ["tools", "--json"],
    json((tools) => tools.length === size.tools),
  );
  await command("`call` for a result", ["call", "catalog"], has(lastItem));
  await command("`log` of those calls", ["log"], has("catalog"));
  await command("`show`", ["show", "1"], has(lastItem));
  await command(
    "`replay`",
    ["replay", "1", "--json"],
    json((call) => call.replayOf === 1 && call.status === "ok"),
  );
  await command("`call` with every field", ["call", "wide", JSON.stringify(input)], has(`field${size.fields - 1}`));
  for (const format of ["html", "md", "csv", "json"]) {
    const name = `report.${format}`;
    await command(`\`export\` of one result, as ${format}`, ["export", "id:1", "-o", file(name)], wrote(name, "Lamp"));
  }
  const forget = (round) => inspector.run("forget", `id:${round + 1}`, "--json");
  await measure("`forget` of one result", forget, has("1"));
  assert.equal(await inspector.count(`id:1..${rounds}`), 0);
  await command(
    "`doctor`",
    ["doctor", "--json"],
    json((frames) => frames.length === 1),
  );
  await command(
    "`lint`",
    ["lint", "--json"],
    json((found) => size.tools < 40 || found.length > 0),
  );
  await command("`snapshot`", ["snapshot", "-o", file("tools.json")], wrote("tools.json", "catalog"));
  await command(
    "`diff`",
    ["diff", file("tools.json"), "--json"],
    json((changes) => changes.length === 0),
  );
  const setRule = (round) => inspector.run("rule", "set", browser.origin, "deny", "--tool", `t${round}`, "--json");
  await measure("`rule set`", setRule, has("deny"));

  const expectedCall = [{ functionName: "wide", arguments: input, result: input }];
  writeFileSync(file("evals.json"), JSON.stringify([{ name: "Every field", messages: [], expectedCall }]));
  const test = ["test", file("evals.json"), "--url", browser.url(size)];
  await command("`test`, with its own browser's start", test, has("Every field"));
}

async function requests({ inspector, input, size, measure }) {
  const server = await connect(inspector.mcpServer());
  const request = (feature, name, input, holds) =>
    measure(
      feature,
      () => server.call({ name, arguments: input }),
      (result) => holds(JSON.parse(textOf(result))),
    );
  await measure("MCP `tools/list`", server.list, ({ tools }) => tools.length === size.tools + 2);
  await request("MCP `list_page_tools`", "list_page_tools", {}, ({ tools }) => tools.length === size.tools);
  await request("MCP call for a result", "page_catalog", {}, ({ items }) => items.length === size.items);
  await request("MCP call with every field", "page_wide", input, (echo) => Object.keys(echo).length === size.fields);
}
