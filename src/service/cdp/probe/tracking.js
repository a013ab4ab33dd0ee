// Logs and gates the calls that the browser does not see, each once however many of our hooks it crosses.

import { send } from "./channel.js";
import { append, filter, find } from "./collections.js";
import { guard } from "./gate.js";
import { onOutcome } from "./hooks.js";
import { describeError, textOf } from "./values.js";

/**
 * A call that is already logged and gated. Hooks have a depth that grows towards the page's `execute`, and a call
 * reaches the next one within the same task: so a deeper hook that finds a call of its tool is looking at that call.
 * @typedef {{tool: string, depth: number, thrown?: unknown}} TrackedCall
 * @type {TrackedCall[]}
 */
let trackedCalls = [];
let lastCall = 0;

/**
 * The tracked call that has now reached a hook of this depth, if there is one.
 * @param {string} tool
 * @param {number} depth
 */
export function continueCall(tool, depth) {
  const tracked = find(trackedCalls, (it) => it.tool === tool && it.depth < depth);
  if (tracked) tracked.depth = depth;
  return tracked;
}

/**
 * Runs a call that is logged and gated, so that deeper hooks leave it alone.
 * @param {TrackedCall} tracked
 * @param {() => unknown} run
 */
export function runTracked(tracked, run) {
  append(trackedCalls, tracked);
  return onOutcome(run, () => (trackedCalls = filter(trackedCalls, (it) => it !== tracked)));
}

/**
 * Reports a new call, gates it and reports its outcome.
 * @param {TrackedCall} tracked
 * @param {{input: unknown, signal?: AbortSignal, definition?: object}} given
 * @param {(edited?: object | null) => unknown} run
 * @param {(output: unknown) => unknown} [encode]
 */
export function beginCall(tracked, { input, signal, definition }, run, encode) {
  const { tool } = tracked;
  const call = `page ${++lastCall}`;
  send("invoked", { call, tool, input: textOf(input), definition });
  const gated = () => guard({ tool, call, signal }, (edited) => runTracked(tracked, () => run(edited)), encode);
  return reportOutcome(call, tracked, signal, gated);
}

/**
 * @param {string} call
 * @param {TrackedCall} tracked
 * @param {AbortSignal | undefined} signal
 * @param {() => unknown} run
 */
export function reportOutcome(call, tracked, signal, run) {
  return onOutcome(run, (failed, value) => {
    if (!failed) return send("responded", { call, output: textOf(value) });
    // A polyfill hides what the tool threw behind an error of its own.
    const error = describeError("thrown" in tracked ? tracked.thrown : value);
    send("responded", { call, error, canceled: signal?.aborted });
  });
}
