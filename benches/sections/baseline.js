// This build beside another one, such as the last release. Figures of different runs differ more than builds do.
import assert from "node:assert/strict";
import { resolve } from "node:path";
import { BINARY, Inspector } from "../rig/inspector.js";
import { connect, textOf } from "../rig/mcp.js";
import { interleave, median, repeat } from "../rig/measure.js";
import { scoped } from "../rig/scope.js";
import { compare, headOfComparisons } from "../rig/table.js";
import { ourEcho, timeEcho } from "./calls.js";

const BURST = 20_000;

export async function baseline(browser, { rounds, against }) {
  if (!against) return console.log("\nNot run: --against names the other build.");
  const works = {
    async "One call through MCP"(inspector) {
      const server = await connect(inspector.mcpServer());
      return (await repeat(2000, () => timeEcho((input) => server.call(ourEcho(input)), textOf))).slice(1000);
    },
    "One call through the CLI": (inspector) =>
      repeat(100, () => timeEcho((input) => inspector.run("call", "echo", JSON.stringify(input)))),
    async "A page calls its tool 20,000 times"(inspector, page) {
      const { took } = await browser.evaluate(page, `burst(${BURST})`);
      assert.equal(await inspector.count("tool:echo status:ok"), BURST);
      return [took];
    },
  };
  headOfComparisons();
  for (const [name, work] of Object.entries(works)) {
    const results = await interleave(rounds, [BINARY, resolve(against)], (binary) =>
      scoped(async () => work(await Inspector.attachedTo(browser, binary), await browser.show())),
    );
    const [ours, figure] = results.map((times) => median(times.flat()));
    compare(name, ours, { name: "the other build", figure });
  }
}
