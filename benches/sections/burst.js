// A page that calls its own tool as fast as it can.
import assert from "node:assert/strict";
import { Cdp } from "../rig/cdp.js";
import { Inspector } from "../rig/inspector.js";
import { interleave, medianOf, percentile, repeat, until } from "../rig/measure.js";
import { withCpu } from "../rig/process.js";
import { scoped } from "../rig/scope.js";
import { compare, cpuTable, duration, headOfComparisons, row, verdict } from "../rig/table.js";
import { Desktop, ROWS } from "../rig/window.js";

const CALLS = 20_000;
const FIELD = "[data-pointer='/text'] textarea";
/** A key that shows within this time feels instant. */
const SMOOTH_MS = 100;

export async function burst(browser, { rounds }) {
  const desktop = await Desktop.start();
  const run = (page, groups) =>
    withCpu({ Browser: browser.processes(), ...groups }, () => browser.evaluate(page, `burst(${CALLS})`));
  const checkLog = async (inspector) => assert.equal(await inspector.count("tool:echo status:ok"), CALLS);

  async function bare() {
    const [page, cdp] = [await browser.show(), await Cdp.connect(browser.address)];
    let heard = 0;
    await cdp.on("WebMCP.toolResponded", () => heard++).listen(page);
    const result = await run(page, { Listener: [process.pid] });
    await until("every call to be heard", () => heard === CALLS);
    return result;
  }

  async function logged() {
    const inspector = await Inspector.attachedTo(browser);
    const result = await run(await browser.show(), { Listener: [await inspector.pid()] });
    await checkLog(inspector);
    return result;
  }

  async function watched() {
    const inspector = await Inspector.attachedTo(browser);
    const [page, window] = [await browser.show(), await desktop.open(inspector)];
    await window.timeOpening(`button("echo")`);
    await window.time(`press("echo")`, `find("${FIELD}")`);
    await window.run(`find("${FIELD}").focus(); window.lastRow = when(() => sees("${ROWS}", "call ${CALLS}."))`);
    const calmKeys = await repeat(20, () => window.timeKey(FIELD));

    const groups = { Listener: [await inspector.pid()], Window: window.processes() };
    const keys = [];
    let isOver = false;
    const type = async () => {
      while (!isOver) keys.push(await window.timeKey(FIELD));
    };
    const [result] = await Promise.all([run(page, groups).finally(() => (isOver = true)), type()]);
    const shown = (await window.run("return lastRow")) - result.began;
    await checkLog(inspector);
    return { ...result, shown, calmKeys, keys };
  }

  const [listened, ours, windows] = await interleave(rounds, [bare, logged, watched], scoped);
  const slowKey = (name) => percentile(windows.map((result) => result[name]).flat(), 0.95);
  const listener = { name: "a bare listener", figure: medianOf(listened, "took") };
  headOfComparisons();
  compare("A page calls its tool 20,000 times", medianOf(ours, "took"), { ...listener, atMost: 1.15 });
  compare("The same, with the window open and typed in", medianOf(windows, "took"), listener);
  const page = { name: "the page", figure: medianOf(windows, "took"), atMost: 1.05 };
  compare("Until that window shows the last row", medianOf(windows, "shown"), page);
  const [busy, calm] = [slowKey("keys"), slowKey("calmKeys")];
  const target = verdict(`≤ ${SMOOTH_MS} ms`, busy <= SMOOTH_MS);
  row("A key meanwhile, 95th percentile", duration(busy), `with no burst ${duration(calm)}`, "", target);
  cpuTable("CPU for a call", { Ours: ours, "With the window": windows, "Bare listener": listened }, CALLS);
}
