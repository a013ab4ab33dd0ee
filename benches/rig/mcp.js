import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { defer } from "./scope.js";

/** Starts an MCP server under the official client, the same for every contender. */
export async function connect({ command, args, env, opening }) {
  const client = new Client({ name: "benchmark", version: "1.0.0" });
  const transport = new StdioClientTransport({ command, args, env, cwd: env.HOME, stderr: "pipe" });
  let said = "";
  transport.stderr.on("data", (text) => (said = (said + text).slice(-2000)));
  const explain = (cause) => Promise.reject(new Error(`${command} ${args.join(" ")} failed: ${said}`, { cause }));
  const call = (request) => client.callTool(request).catch(explain);
  defer(() => client.close());
  await client.connect(transport).catch(explain);
  if (opening) textOf(await call(opening));
  return { pid: transport.pid, ping: () => client.ping(), list: () => client.listTools(), call };
}

export function textOf(result) {
  const text = result.content.map((block) => block.text).join("\n");
  assert(!result.isError, text);
  return text;
}
