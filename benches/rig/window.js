// The real window, under WebDriver, on a screen and a session bus of its own.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { BINARY } from "./inspector.js";
import { time, until } from "./measure.js";
import { family, firstLine, launch } from "./process.js";
import { defer } from "./scope.js";

export const ROWS = "[aria-label=Calls]";
/** A fast typist's. */
const KEY_PAUSE_MS = 100;

/** What scripts in the window can use. They read `textContent`, which costs no layout. */
const HELPERS = `
  const find = (selector) => document.querySelector(selector);
  const sees = (selector, text) => find(selector)?.textContent.includes(text);
  const button = (name) => [...document.querySelectorAll("button:enabled")].find((button) =>
    button.ariaLabel === name || [button, ...button.querySelectorAll("*")].some((part) =>
      [...part.childNodes].some((node) => node.nodeValue?.trim() === name)));
  const press = (name) => button(name).click();
  const fill = (selector, text) => (find(selector).select(), find(selector).focus(),
    document.execCommand(text ? "insertText" : "delete", false, text));
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  // The time at which a condition holds and has been painted.
  const when = (holds) => new Promise((resolve) => {
    const look = () => holds() && (changes.disconnect(), resolve());
    const changes = new MutationObserver(look);
    changes.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
    look();
  }).then(painted).then(Date.now);`;

export class Desktop {
  static async start() {
    const screen = launch("Xvfb", ["-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp", "-noreset"]);
    const DISPLAY = `:${await firstLine(screen)}`;
    const bus = await firstLine(launch("dbus-daemon", ["--session", "--nofork", "--print-address"]));
    const env = { DISPLAY, DBUS_SESSION_BUS_ADDRESS: bus, NO_AT_BRIDGE: "1", TAURI_WEBVIEW_AUTOMATION: "true" };
    return Object.assign(new Desktop(), { env });
  }

  async open(inspector) {
    const port = await freePort();
    const driver = launch("WebKitWebDriver", [`--port=${port}`], { ...inspector.env, ...this.env });
    const address = `http://127.0.0.1:${port}`;
    await until("WebDriver", () => fetch(`${address}/status`).catch(() => false));
    const began = Date.now();
    const options = { "webkitgtk:browserOptions": { binary: `${BINARY}-inspector` }, timeouts: { script: 60_000 } };
    const { sessionId } = await post(`${address}/session`, { capabilities: { alwaysMatch: options } });
    defer(() => fetch(`${address}/session/${sessionId}`, { method: "DELETE" }));
    const window = new Window(`${address}/session/${sessionId}`, driver.pid, began);
    await until("the window", () => window.run(`return sees("header", "Inspect")`).catch(() => false));
    return window;
  }
}

class Window {
  constructor(session, driver, began) {
    Object.assign(this, { session, driver, began });
  }

  run(script) {
    return post(`${this.session}/execute/sync`, { script: `${HELPERS}\n${script}`, args: [] });
  }

  /** The milliseconds from the window's start until a condition holds on screen. */
  async timeOpening(condition) {
    return (await this.run(`return when(() => ${condition})`)) - this.began;
  }

  /** The milliseconds from an action until its effect is on screen. */
  time(action, effect) {
    return this.run(`if (${effect}) throw new Error("The effect is there before the action");
      const began = Date.now(); ${action}; return when(() => ${effect}).then((shown) => shown - began)`);
  }

  /** The milliseconds from a real key press until it is painted, with WebDriver's two round trips. */
  async timeKey(field) {
    await sleep(KEY_PAUSE_MS);
    const value = String((this.lastKey = ((this.lastKey ?? 0) + 1) % 10));
    const actions = ["keyDown", "keyUp"].map((type) => ({ type, value }));
    const type = async () => {
      await post(`${this.session}/actions`, { actions: [{ type: "key", id: "keyboard", actions }] });
      return this.run(`return painted().then(() => find("${field}").value)`);
    };
    return time(type, (text) => assert(text.endsWith(value), text));
  }

  processes() {
    return family(this.driver).slice(1);
  }
}

async function post(address, body) {
  const response = await fetch(address, { method: "POST", body: JSON.stringify(body) });
  const { value } = await response.json();
  assert(response.ok, `${value?.error}: ${value?.message}, from ${body.script?.slice(HELPERS.length) ?? address}`);
  return value;
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
