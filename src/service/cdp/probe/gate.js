// Holds calls for the service's verdict, where a rule says so.

import { Error, Promise, attempt, keys, startTimer, stopTimer } from "./builtins.js";
import { send } from "./channel.js";
import { dictionary, each, includes, valuesOf } from "./collections.js";
import { asPageTask } from "./hooks.js";

/** A live service acknowledges a hold at once, and gives its verdict before the second deadline. */
const ACKNOWLEDGE_MS = 3_000;
const VERDICT_MS = 50_000;
const SILENCE = "Refused: WebMCP Inspector has a rule for this page but is not answering. Reload the page.";

/** @type {Gate} */
let gate = { closed: false, except: [] };
/**
 * Set while the rule may have changed since `gate` was set, so that every call waits.
 * @type {number | undefined}
 */
let doubt;
/**
 * The tools whose calls wait whatever the rule, each with the timer that ends this.
 * @type {Record<string, number>}
 */
const withheld = dictionary();
let lastHold = 0;
/**
 * @typedef {(verdict: Verdict) => void} Settle
 * @typedef {{id: number, tool: string, timer: number, mayBeCanceled: boolean, fields?: string[], settle: Settle}} Hold
 * @type {Record<number, Hold>}
 */
const holds = dictionary();

/** @param {Gate} next */
export function setGate(next) {
  gate = next;
  stopTimer(doubt);
  doubt = undefined;
}

export function liftGate() {
  setGate({ closed: false, except: [] });
}

/**
 * Holds every call until the service sets the gate, or has had its time to.
 * @param {() => boolean} hasService
 */
export function doubtGate(hasService) {
  stopTimer(doubt);
  doubt = startTimer(() => (hasService() ? setGate(gate) : liftGate()), ACKNOWLEDGE_MS);
}

/**
 * Holds a tool's calls for a moment, as one that is about to start has been canceled. The browser would run it even so.
 * @param {string} tool
 */
export function withhold(tool) {
  stopTimer(withheld[tool]);
  withheld[tool] = startTimer(() => delete withheld[tool], ACKNOWLEDGE_MS);
}

/** @param {string} tool */
export const isWithheld = (tool) => tool in withheld;

export const isAnyClosed = () => doubt !== undefined || gate.closed || gate.except.length > 0 || keys(withheld).length > 0;

/** @param {string} tool */
export const isClosed = (tool) => doubt !== undefined || wasClosed(tool) || isWithheld(tool);

/** @param {string} tool */
const wasClosed = (tool) => gate.closed !== includes(gate.except, tool);

/**
 * @param {string} tool
 * @param {string} [call] Names a call that the browser does not know of.
 * @returns {Promise<Verdict>}
 */
export function hold(tool, call) {
  const id = ++lastHold;
  return new Promise((settle) => {
    const timer = startTimer(() => abandon(id), ACKNOWLEDGE_MS);
    holds[id] = { id, tool, settle, timer, mayBeCanceled: isWithheld(tool) };
    send("hold", { hold: id, tool, call });
  });
}

/** @param {number} id */
export function acknowledge(id) {
  const held = holds[id];
  if (!held) return;
  stopTimer(held.timer);
  held.timer = startTimer(() => abandon(id), VERDICT_MS);
}

/**
 * Notes which fields a held call of a form names. The page sees only those that the call changes.
 * @param {{hold: number, names: string[]}} given
 */
export function nameFields({ hold, names }) {
  if (holds[hold]) holds[hold].fields = names;
}

/**
 * @param {number} id
 * @param {Verdict} verdict
 */
export function release(id, verdict) {
  const held = holds[id];
  if (!held) return;
  delete holds[id];
  stopTimer(held.timer);
  held.settle(/** @type {Foreign} */ ({ __proto__: null, ...verdict, fields: held.fields }));
}

/** Tells a service that has just connected of the calls that are waiting. */
export function reportHolds() {
  each(valuesOf(holds), ({ id, tool }) => send("hold", { hold: id, tool }));
}

/** Settles the calls that wait for a service which has gone. */
export function abandonAll() {
  each(valuesOf(holds), ({ id }) => abandon(id));
}

/** @param {number} id */
function abandon(id) {
  const held = holds[id];
  if (held) release(id, held.mayBeCanceled || wasClosed(held.tool) ? { is: "error", message: SILENCE } : { is: "run" });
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
  attempt(() => signal?.addEventListener("abort", withdraw));
  return (async () => {
    const verdict = await held;
    attempt(() => signal?.removeEventListener("abort", withdraw));
    if (signal?.aborted) throw signal.reason;
    if (verdict.is === "error") throw new Error(verdict.message);
    return await (verdict.is === "result" ? encode(verdict.output) : asPageTask(() => run(verdict.input)));
  })();
}
