// Holds calls for the service's verdict, where a rule says so.

import { send, startTimer, stopTimer } from "./channel.js";

/** A live service acknowledges a hold at once, and gives its verdict before the second deadline. */
const ACKNOWLEDGE_MS = 3_000;
const VERDICT_MS = 50_000;
const SILENCE = "Refused: WebMCP Inspector has a rule for this page but is not answering. Reload the page.";

/** @type {Gate} */
let gate = { closed: false, except: [] };
/** The rule may have changed since `gate` was set, so every call waits. */
let unsure = false;
let lastHold = 0;
/** @type {Map<number, {tool: string, timer: number, settle: (verdict: Verdict) => void}>} */
const holds = new Map();

/** @param {Gate} next */
export function setGate(next) {
  gate = next;
  unsure = false;
}

/** Holds every call until the service sets the gate, or has had its time to. */
export function doubtGate() {
  unsure = true;
  startTimer(() => (unsure = false), ACKNOWLEDGE_MS);
}

export const isAnyClosed = () => unsure || gate.closed || gate.except.length > 0;

/** @param {string} tool */
export const isClosed = (tool) => unsure || wasClosed(tool);

/** @param {string} tool */
const wasClosed = (tool) => gate.closed !== gate.except.includes(tool);

/**
 * @param {string} tool
 * @param {string} [call] Names a call that the browser does not know of.
 * @returns {Promise<Verdict>}
 */
export function hold(tool, call) {
  const id = ++lastHold;
  return new Promise((settle) => {
    holds.set(id, { tool, settle, timer: startTimer(() => abandon(id), ACKNOWLEDGE_MS) });
    send("hold", { hold: id, tool, call });
  });
}

/** @param {number} id */
export function acknowledge(id) {
  const held = holds.get(id);
  if (!held) return;
  stopTimer(held.timer);
  held.timer = startTimer(() => abandon(id), VERDICT_MS);
}

/**
 * @param {number} id
 * @param {Verdict} verdict
 */
export function release(id, verdict) {
  const held = holds.get(id);
  holds.delete(id);
  stopTimer(held?.timer);
  held?.settle(verdict);
}

/** Tells a service that has just connected of the calls that are waiting. */
export function reportHolds() {
  for (const [id, { tool }] of holds) send("hold", { hold: id, tool });
}

/** Settles the calls that wait for a service which has gone. */
export function abandonAll() {
  for (const id of [...holds.keys()]) abandon(id);
}

/** @param {number} id */
function abandon(id) {
  const held = holds.get(id);
  if (held) release(id, wasClosed(held.tool) ? { is: "error", message: SILENCE } : { is: "run" });
}

/**
 * Runs a script tool if and when the gate lets it. An open gate adds nothing, not even a tick.
 * @param {{tool: string, call?: string, signal?: AbortSignal}} call
 * @param {(edited?: object | null) => unknown} run
 * @param {(output: unknown) => unknown} [encode] Gives the user's own answer the form that the caller expects.
 */
export function guard({ tool, call, signal }, run, encode = (output) => output) {
  if (!isClosed(tool)) return run();
  const held = hold(tool, call);
  const id = lastHold;
  const withdraw = () => release(id, { is: "error", message: "The caller withdrew the call." });
  signal?.addEventListener?.("abort", withdraw);
  return held.then((verdict) => {
    signal?.removeEventListener?.("abort", withdraw);
    if (signal?.aborted) throw signal.reason;
    if (verdict.is === "error") throw new Error(verdict.message);
    return verdict.is === "result" ? encode(verdict.output) : run(verdict.input);
  });
}
