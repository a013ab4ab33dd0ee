// Turns what a tool returned or threw into text for the service.

import { MAP, NODE, SET, afterThisTask, attempt, dataOf, inherits, isArray, isObject, stringify } from "./builtins.js";
import { send } from "./channel.js";
import { each, plainCopy } from "./collections.js";
import { observe } from "./hooks.js";

const MAX_CAUSES = 5;

let lastAbortedRun = 0;
/** @type {string | undefined} */
let lastKind;

/**
 * A value as WebMCP hands it over: a string as it is, and the rest as JSON.
 * @param {Foreign} value
 * @returns {string}
 */
export const textOf = (value) =>
  typeof value === "string"
    ? value
    : (attempt(() => stringify(value) ?? "undefined") ?? attempt(() => `${value}`) ?? typeof value);

/**
 * Any thrown value, with the errors that caused it.
 * @param {Foreign} error
 * @returns {{message: string, stack?: string}}
 */
export function describeError(error, depth = 0) {
  const stack = attempt(() => (isObject(error) && typeof error.stack === "string" ? error.stack : undefined));
  // A `DOMException` may have no stack, but unlike a plain object it inherits its name.
  const isError = attempt(() => typeof error.message === "string" && (stack || (error.name && !dataOf(error, "name"))));
  if (!isError) return { message: describeValue(error) };

  let message = attempt(() => (error.name ? `${error.name}: ${error.message}` : `${error.message}`)) ?? "Error";
  const cause = dataOf(error, "cause");
  const errors = dataOf(error, "errors");
  const causes = cause !== undefined ? [cause] : isArray(errors) && errors.length <= MAX_CAUSES ? errors : [];
  if (depth < MAX_CAUSES) each(causes, (it) => (message += `\nCaused by: ${describeError(it, depth + 1).message}`));
  return { message, stack };
}

/** @param {Foreign} value */
function describeValue(value) {
  if (!isObject(value)) return typeof value === "symbol" ? `Symbol(${value.description})` : `${value}`;
  const json = attempt(() => stringify(plainCopy(value))) ?? attempt(() => stringify(value));
  if (json && json !== "{}") return json;
  // What is left has a cycle, or keeps its fields behind getters, as a `Response` does.
  const detail = attempt(() => `${value.message ?? value.status ?? ""}`);
  const kind = attempt(() => `${value.constructor.name}`) ?? "Object";
  return detail ? `${kind}: ${detail}` : kind === "Object" ? "{}" : kind;
}

/**
 * Runs a tool, and tells the service what the browser will not: that its result does not reach the caller as it is,
 * or how it ends after its call has been canceled.
 * @param {{tool: string, signal?: AbortSignal}} call
 * @param {() => unknown} execute
 */
export function watchResult({ tool, signal }, execute) {
  let run = 0;
  let hasEnded = false;
  let isListening = false;
  const reportAbort = () => run || send("aborted", { run: (run = ++lastAbortedRun) });
  const result = observe(execute, (failed, value) => {
    hasEnded = true;
    if (isListening) attempt(() => signal?.removeEventListener("abort", reportAbort));
    if (signal?.aborted) {
      reportAbort();
      const outcome = failed ? { run, error: describeError(value) } : { run, output: textOf(value) };
      // A tool that obeys its signal ends before the browser has reported the cancellation.
      return afterThisTask(() => send("endedLate", outcome));
    }
    if (failed) return;
    const kind = convertedKind(value);
    // The last report may have been of a call that was canceled without a signal. It must not pass for this call's.
    if (kind || lastKind) send("returned", { tool, kind });
    lastKind = kind;
  });
  isListening = !hasEnded;
  if (isListening) attempt(() => signal?.addEventListener("abort", reportAbort));
  return result;
}

/** @param {unknown} value */
function convertedKind(value) {
  if (value === undefined) return "undefined";
  if (value === "") return "emptyString";
  if (typeof value === "string") return /^\s*([[{"\d-]|true|false|null)/.test(value) ? "string" : undefined;
  if (inherits(MAP, value)) return "map";
  if (inherits(SET, value)) return "set";
  return inherits(NODE, value) ? "node" : undefined;
}
