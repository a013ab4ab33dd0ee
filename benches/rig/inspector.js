import { EventEmitter, once } from "node:events";
import { createConnection } from "node:net";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { run } from "./process.js";
import { defer, temporaryFolder } from "./scope.js";

export const BINARY = resolve(process.env.WEBMCP_BIN);

/** Our own product, with a data folder of its own. */
export class Inspector {
  constructor(binary = BINARY) {
    this.binary = binary;
    this.folder = temporaryFolder();
    const { PATH, WEBMCP_BROWSER } = process.env;
    this.env = { PATH, WEBMCP_BROWSER, HOME: this.folder, WEBMCP_HOME: join(this.folder, "data") };
    defer(() => this.run("stop"));
  }

  /** Attached, with an Allow rule for the benchmark's site. Pages opened from now on are gated. */
  static async attachedTo(browser, binary) {
    const inspector = new Inspector(binary);
    await inspector.run("rule", "set", browser.origin, "allow");
    await inspector.run("attach", browser.address);
    return inspector;
  }

  run(...args) {
    return run(this.binary, args, this.env);
  }

  async json(...args) {
    return JSON.parse(await this.run(...args, "--json"));
  }

  async count(filter) {
    return Number(await this.run("log", "--count", filter));
  }

  async pid() {
    return (await this.json("status")).pid;
  }

  mcpServer(...args) {
    return { command: this.binary, args: ["mcp", ...args], env: this.env };
  }

  /** Starts the service and talks to it as the window does, where a process's start would hide a query's cost. */
  async connect() {
    await this.run("rule", "list");
    const { version, pid } = await this.json("status");
    const socket = createConnection(join(this.env.WEBMCP_HOME, "run/service.sock"));
    defer(() => socket.destroy());
    const replies = new EventEmitter();
    createInterface(socket).on("line", (line) => {
      const { id, reply } = JSON.parse(line);
      replies.emit(id, reply);
    });
    let lastId = 0;
    async function send(operation, args) {
      socket.write(`${JSON.stringify({ id: ++lastId, request: { [operation]: args } })}\n`);
      const [{ Ok, Err }] = await once(replies, lastId);
      if (Err) throw new Error(Err.message);
      return Ok;
    }
    await send("Hello", { version, kind: "cli", environment: {} });
    return { send, pid };
  }
}
