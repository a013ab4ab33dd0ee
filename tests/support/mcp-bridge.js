// Drives `webmcp mcp` with the official MCP client. It reads a request a line, and writes each reply when it is ready.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { command, args, name, revision } = JSON.parse(process.argv[2]);
const client = new Client({ name, version: "1.0.0" }, revision ? { versionNegotiation: { mode: { pin: revision } } } : {});
// As in a real host, the server gets a stripped environment.
const transport = new StdioClientTransport({ command, args, env: { WEBMCP_HOME: process.env.WEBMCP_HOME } });
const aborts = new Map();
const progress = [];
let notices = 0;

client.setNotificationHandler("notifications/tools/list_changed", () => void notices++);
await client.connect(transport);
if (revision) await client.listen({ toolsListChanged: true });

const methods = {
  about: () => ({ instructions: client.getInstructions(), notices, progress, pid: transport.pid }),
  list: () => client.listTools(),
  call: (params, signal) => client.callTool(params, { signal, timeout: 120_000 }),
  // Its time limit is the client's own default, restarted by each progress notification.
  callWithProgress: (params, signal) =>
    client.callTool(params, { signal, resetTimeoutOnProgress: true, onprogress: (step) => progress.push(step) }),
  callBriefly: (params) => client.callTool(params, { timeout: 1_000 }),
  cancel: (id) => aborts.get(id).abort(),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  aborts.set(id, new AbortController());
  Promise.resolve(methods[method](params, aborts.get(id).signal))
    .catch((error) => ({ protocolError: String(error) }))
    .then((result) => console.log(JSON.stringify({ id, result })));
}
await client.close();
