// Calls of an echo tool. One contender is connected at a time, as every CDP client hears of every call.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { Cdp } from "../rig/cdp.js";
import { Inspector } from "../rig/inspector.js";
import { connect, textOf } from "../rig/mcp.js";
import { interleave, median, medianOf, repeat, time } from "../rig/measure.js";
import { agentBrowser, devtools, playwright } from "../rig/peers.js";
import { memory, run, withCpu } from "../rig/process.js";
import { scoped } from "../rig/scope.js";
import { compare, cpuTable, headOfComparisons, megabytes } from "../rig/table.js";

/** As many calls again go before these, to warm up the peers' compilers and the page's. */
const MCP_CALLS = 1000;
const CLI_CALLS = 20;

export const ourEcho = (input) => ({ name: "page_echo", arguments: input });

/** Times a call whose answer must hold a text that was never sent before. */
export function timeEcho(call, read = JSON.stringify) {
  const text = randomUUID();
  const check = (answer) => assert(read(answer).includes(text), read(answer));
  return time(() => call({ text }), check);
}

async function bareCall(browser) {
  const [frameId, cdp] = [await browser.show(), await Cdp.connect(browser.address)];
  const session = await cdp.listen(frameId);
  return async (input) => {
    const response = once(cdp, "WebMCP.toolResponded");
    await cdp.send("WebMCP.invokeTool", { frameId, toolName: "echo", input }, session);
    return (await response)[0].output;
  };
}

export async function mcp(browser, { rounds }) {
  async function measure(call, read, servers) {
    const calls = () => repeat(MCP_CALLS, () => timeEcho(call, read));
    await calls();
    const bytes = memory(...Object.values(servers).flat());
    const groups = { Browser: browser.processes(), Client: [process.pid], ...servers };
    return withCpu(groups, async () => ({ bytes, times: await calls() }));
  }
  async function ours() {
    const inspector = await Inspector.attachedTo(browser);
    await browser.show();
    const server = await connect(inspector.mcpServer());
    const servers = { "MCP server": [server.pid], Service: [await inspector.pid()] };
    const result = await measure((input) => server.call(ourEcho(input)), textOf, servers);
    assert.equal(await inspector.count("tool:echo status:ok caller:agent"), 2 * MCP_CALLS);
    return { ...result, ping: median(await repeat(MCP_CALLS, () => time(server.ping, assert))) };
  }
  const of = (describe) => async () => {
    await browser.show();
    const peer = describe(browser);
    const server = await connect(peer);
    return measure((input) => server.call(peer.echo(input)), textOf, { "MCP server": [server.pid] });
  };
  const bare = async () => measure(await bareCall(browser), JSON.stringify, {});

  const results = await interleave(rounds, [ours, of(devtools), of(playwright), bare], scoped);
  const times = results.map((rounds) => median(rounds.flatMap(({ times }) => times)));
  const bytes = results.map((rounds) => medianOf(rounds, "bytes"));
  const [call, held] = ["One call through MCP", "Memory after 1,000 calls"];
  headOfComparisons();
  compare(call, times[0], { name: "chrome-devtools-mcp", figure: times[1], atMost: 0.5 });
  compare(call, times[0], { name: "Playwright", figure: times[2] });
  compare(call, times[0], { name: "bare CDP", figure: times[3] });
  compare(call, times[0], { name: "bare CDP and an MCP ping", figure: times[3] + medianOf(results[0], "ping") });
  compare(held, bytes[0], { name: "Playwright", figure: bytes[2], atMost: 0.33, unit: megabytes });
  compare(held, bytes[0], { name: "chrome-devtools-mcp", figure: bytes[1], unit: megabytes });
  cpuTable(
    "CPU for a call",
    { Ours: results[0], "chrome-devtools-mcp": results[1], "Bare CDP": results[3] },
    MCP_CALLS,
  );
}

export async function start(browser, { rounds }) {
  async function ours() {
    const inspector = new Inspector();
    await inspector.run("rule", "set", browser.origin, "allow");
    await inspector.run("stop");
    return { ...inspector.mcpServer("--attach", browser.address), echo: ourEcho };
  }
  const results = await interleave(3 * rounds, [ours, agentBrowser, playwright, devtools], (describe) =>
    scoped(async () => {
      const server = await describe(browser);
      await browser.show();
      return timeEcho(async (input) => (await connect(server)).call(server.echo(input)), textOf);
    }),
  );
  const [took, ...peers] = results.map(median);
  headOfComparisons();
  ["agent-browser", "Playwright", "chrome-devtools-mcp"].forEach((name, index) => {
    const atMost = peers[index] === Math.min(...peers) && 0.25;
    compare("MCP server's start to first result", took, { name, figure: peers[index], atMost });
  });
}

export async function cli(browser, { rounds }) {
  async function ours() {
    const inspector = await Inspector.attachedTo(browser);
    await browser.show();
    return (input) => inspector.run("call", "echo", JSON.stringify(input));
  }
  async function peer() {
    await browser.show();
    const { env, command } = agentBrowser(browser);
    return (input) => run(command, ["webmcp", "invoke", "echo", "--params", JSON.stringify(input)], env);
  }
  const echo = () => (input) => run("/bin/echo", [JSON.stringify(input)], {});
  const contenders = [ours, peer, () => bareCall(browser), echo];
  const results = await interleave(rounds, contenders, (prepare) =>
    scoped(async () => {
      const call = await prepare();
      // It starts the peer's daemon.
      await timeEcho(call);
      return repeat(CLI_CALLS, () => timeEcho(call));
    }),
  );
  const [took, figure, bare, floor] = results.map((rounds) => median(rounds.flat()));
  const work = "One call through the CLI";
  headOfComparisons();
  compare(work, took, { name: "agent-browser", figure, atMost: 0.05 });
  compare(work, took, { name: "bare CDP", figure: bare });
  compare(work, took, { name: "`/bin/echo`", figure: floor });
}
