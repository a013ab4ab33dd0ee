// Logs and gates the calls that the browser does not see, each once however many of our hooks it crosses.

import { describeError, send, stringify } from "./channel.js";
import { guard } from "./gate.js";

/**
 * A call on its way in. Hooks have a depth that grows towards the page's `execute`, and a call reaches the next one
 * within the same task: so a deeper hook that finds a passage for its tool is looking at that call.
 * @typedef {{tool: string, depth: number, thrown?: unknown}} Passage
 * @type {Set<Passage>}
 */
const passages = new Set();
let lastCall = 0;

/**
 * Lets a call that is already logged and gated go further in.
 * @param {string} tool
 * @param {number} depth
 * @returns {Passage | undefined}
 */
export function follow(tool, depth) {
  for (const passage of passages) {
    if (passage.tool === tool && passage.depth < depth) return Object.assign(passage, { depth });
  }
}

/**
 * Runs a call that is logged and gated, so that deeper hooks leave it alone.
 * @param {Passage} passage
 * @param {() => unknown} run
 */
export function pass(passage, run) {
  passages.add(passage);
  return onOutcome(run, () => passages.delete(passage));
}

/**
 * Reports a new call, gates it and reports its outcome.
 * @param {Passage} passage
 * @param {{input: unknown, signal?: AbortSignal, definition?: object}} given
 * @param {(edited?: object | null) => unknown} run
 * @param {(output: unknown) => unknown} [encode]
 */
export function enter(passage, { input, signal, definition }, run, encode) {
  const { tool } = passage;
  const call = `page ${++lastCall}`;
  send("invoked", { call, tool, input: textOf(input), definition });
  const gated = () => guard({ tool, call, signal }, (edited) => pass(passage, () => run(edited)), encode);
  return report(call, passage, signal, gated);
}

/**
 * @param {string} call
 * @param {Passage} passage
 * @param {AbortSignal | undefined} signal
 * @param {() => unknown} run
 */
export function report(call, passage, signal, run) {
  return onOutcome(run, (failed, value) => {
    if (!failed) send("responded", { call, output: value === null ? "null" : textOf(value) });
    // A polyfill hides what the tool threw behind an error of its own.
    else send("responded", { call, error: describeError(passage.thrown ?? value), canceled: signal?.aborted });
  });
}

/**
 * Returns or throws what `run` does, and tells `listen` of the outcome.
 * @param {() => unknown} run
 * @param {(failed: boolean, value: unknown) => unknown} listen
 */
export function onOutcome(run, listen) {
  /** @param {unknown} value */
  const succeed = (value) => (listen(false, value), value);
  /** @param {unknown} error */
  const fail = (error) => {
    listen(true, error);
    throw error;
  };
  let result;
  try {
    result = run();
  } catch (error) {
    fail(error);
  }
  return result instanceof Promise ? result.then(succeed, fail) : succeed(result);
}

/**
 * A value as WebMCP hands it over: a string as it is, and the rest as JSON.
 * @param {unknown} value
 */
export function textOf(value) {
  try {
    return typeof value === "string" ? value : (stringify(value) ?? "undefined");
  } catch {
    return String(value);
  }
}
