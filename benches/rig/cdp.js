import { EventEmitter, once } from "node:events";
import WebSocket from "ws";
import { defer } from "./scope.js";

/** The least that a CDP client can be. It emits each event under its method's name. */
export class Cdp extends EventEmitter {
  #socket;
  #waiting = new Map();
  #lastId = 0;

  static async connect(address) {
    const cdp = new Cdp();
    const socket = (cdp.#socket = new WebSocket(address, { perMessageDeflate: false }));
    socket.on("message", (text) => cdp.#receive(JSON.parse(text)));
    await once(socket, "open");
    defer(() => socket.terminate());
    return cdp;
  }

  send(method, params = {}, sessionId = undefined) {
    const id = ++this.#lastId;
    this.#socket.send(JSON.stringify({ id, method, params, sessionId }));
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  async attach(targetId) {
    return (await this.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
  }

  async pages() {
    const { targetInfos } = await this.send("Target.getTargets");
    return targetInfos.filter(({ type }) => type === "page").map(({ targetId }) => targetId);
  }

  /** Hears of a page's tools and calls from now on. */
  async listen(page) {
    const session = await this.attach(page);
    await this.send("WebMCP.enable", {}, session);
    return session;
  }

  #receive({ id, result, error, method, params }) {
    if (method) return this.emit(method, params);
    const { resolve, reject } = this.#waiting.get(id);
    this.#waiting.delete(id);
    return error ? reject(new Error(error.message)) : resolve(result);
  }
}
