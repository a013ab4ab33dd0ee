// This build beside another one, such as the last release. A machine's speed can drift more in seconds than builds
// differ, so both are ready at once and take short turns. Each has its own browser, as it would hear the other's calls.
import assert from "node:assert/strict";
import { resolve } from "node:path";
import { Browser } from "../rig/browser.js";
import { BINARY, Inspector } from "../rig/inspector.js";
import { connect, textOf } from "../rig/mcp.js";
import { interleave, median, repeat } from "../rig/measure.js";
import { scoped } from "../rig/scope.js";
import { compare, headOfComparisons } from "../rig/table.js";
import { ourEcho, timeEcho } from "./calls.js";

const TURNS = 10;
const BURST = 1000;

/** Each returns what a build does in one turn, which returns its times. */
const WORKS = {
  async "One call through MCP"(inspector) {
    const server = await connect(inspector.mcpServer());
    const calls = (count) => repeat(count, () => timeEcho((input) => server.call(ourEcho(input)), textOf));
    await calls(1000);
    return () => calls(100);
  },
  "One call through the CLI": (inspector) => () =>
    repeat(10, () => timeEcho((input) => inspector.run("call", "echo", JSON.stringify(input)))),
  "A page calls its tool 1,000 times"(inspector, browser, page) {
    let made = 0;
    return async () => {
      const { took } = await browser.evaluate(page, `burst(${BURST})`);
      assert.equal(await inspector.count("tool:echo status:ok"), (made += BURST));
      return [took];
    };
  },
};

export async function baseline(first, { rounds, against }) {
  if (!against) return console.log("\nNot run: --against names the other build.");
  const browsers = [first, await Browser.start()];
  async function round(work, number) {
    const turns = [];
    for (const [index, binary] of [BINARY, resolve(against)].entries()) {
      const browser = browsers[(index + number) % 2];
      turns.push(await work(await Inspector.attachedTo(browser, binary), browser, await browser.show()));
    }
    return interleave(TURNS, turns, (turn) => turn());
  }
  headOfComparisons();
  for (const [name, work] of Object.entries(WORKS)) {
    const results = await repeat(rounds, (number) => scoped(() => round(work, number)));
    const [ours, figure] = [0, 1].map((index) => median(results.flatMap((times) => times[index].flat())));
    compare(name, ours, { name: "the other build", figure });
  }
}
