// A browser with many tabs open.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Cdp } from "../rig/cdp.js";
import { Inspector } from "../rig/inspector.js";
import { connect } from "../rig/mcp.js";
import { interleave, medianOf, time } from "../rig/measure.js";
import { watchCpu, withCpu } from "../rig/process.js";
import { scoped } from "../rig/scope.js";
import { compare, cpuTable, duration, headOfComparisons, row, verdict } from "../rig/table.js";

const [TABS, TOOLS] = [100, 30];
/** Longer than the runtimes keep a spare thread. */
const SETTLE_MS = 12_000;
const IDLE_MS = 20_000;

export async function tabs(browser, { rounds }) {
  await browser.show({ tools: TOOLS }, TABS);
  const check = (tools) => assert.equal(tools.length, TABS * TOOLS);
  const measure = (pid, list) =>
    withCpu({ Browser: browser.processes(), "CDP client": [pid] }, async () => ({ took: await time(list, check) }));

  // A new data folder has a new probe, so each round pays for putting it in every page.
  async function ours() {
    const inspector = new Inspector();
    const { pid } = await inspector.connect();
    return measure(pid, () => inspector.run("attach", browser.address).then(() => inspector.json("tools")));
  }
  async function listBare() {
    const [cdp, tools] = [await Cdp.connect(browser.address), []];
    cdp.on("WebMCP.toolsAdded", (added) => tools.push(...added.tools));
    await Promise.all((await cdp.pages()).map((page) => cdp.listen(page)));
    return tools;
  }
  const results = await interleave(rounds, [ours, () => measure(process.pid, listBare)], async (contender) => {
    await browser.rest();
    return scoped(contender);
  });
  const [took, figure] = results.map((rounds) => medianOf(rounds, "took"));
  headOfComparisons();
  compare("Attach and list 100 tabs of 30 tools", took, { name: "bare CDP", figure, atMost: 1.5 });

  const inspector = await Inspector.attachedTo(browser);
  const server = await connect(inspector.mcpServer());
  assert((await server.list()).tools.length > TOOLS);
  const pids = [server.pid, await inspector.pid()];
  await sleep(SETTLE_MS);
  const cpu = watchCpu(...pids);
  await sleep(IDLE_MS);
  const { ms, wakeUps } = cpu();
  const used = `${duration(ms)} of CPU, ${wakeUps} wake-ups`;
  row("Service and MCP server, idle for 20 s with those tabs", used, "", "", verdict("no polling", wakeUps === 0));
  cpuTable("CPU for a tab", { Ours: results[0], "Bare CDP": results[1] }, TABS);
}
