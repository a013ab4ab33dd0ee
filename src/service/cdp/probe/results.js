// Tells the service what the browser will not: that a result does not reach the caller as it is, or how a tool ends
// after its call has been canceled.

import { MAP, NODE, SET, afterThisTask, attempt, inherits, isArray } from "./builtins.js";
import { send } from "./channel.js";
import { dictionary, each, filter, valuesOf } from "./collections.js";
import { observe } from "./hooks.js";
import { describeError, textOf } from "./values.js";

let lastRun = 0;
/** @type {string | undefined} */
let lastKind;
/**
 * The unfinished runs that have no signal to say when they are canceled: those of forms, and all in Chromium 150.
 * @type {Record<number, {run: number, tool: string, reportAbort: () => void}>}
 */
const unsignaled = dictionary();

/**
 * @param {{tool: string, signal?: AbortSignal}} call
 * @param {() => unknown} execute
 */
export const watchResult = (call, execute) =>
  follow(call, execute, (failed, value) => {
    if (failed) return;
    const kind = convertedKind(value);
    // The last report may have been of a call that was canceled without a signal. It must not pass for this call's.
    if (kind || lastKind) send("returned", { tool: call.tool, kind });
    lastKind = kind;
  });

/**
 * @param {string} tool
 * @param {unknown} answer What a form passes to `respondWith`.
 */
export function watchAnswer(tool, answer) {
  // The browser keeps one call a form, so an earlier answer has no call left to be canceled.
  takeUnsignaled(tool);
  // The browser reports only that the answer was rejected, and not with what.
  return follow({ tool, isForm: true }, () => answer, (failed, error) => failed && send("formRejected", describeError(error)));
}

/**
 * The event names only the tool, so of several runs none is known to be the canceled one.
 * @param {Event & {toolName?: string}} event
 */
export function onToolCancel(event) {
  const runs = event.isTrusted ? takeUnsignaled(event.toolName) : [];
  if (runs.length === 1) runs[0].reportAbort();
}

/** @param {string | undefined} tool */
function takeUnsignaled(tool) {
  const runs = filter(valuesOf(unsignaled), (it) => it.tool === tool);
  each(runs, ({ run }) => delete unsignaled[run]);
  return runs;
}

/**
 * @param {{tool: string, signal?: AbortSignal, isForm?: boolean}} call
 * @param {() => unknown} execute
 * @param {Parameters<typeof observe>[1]} onEnd
 */
function follow({ tool, signal, isForm }, execute, onEnd) {
  const run = ++lastRun;
  let isAborted = false;
  let hasEnded = false;
  let isListening = false;
  const reportAbort = () => {
    if (!isAborted) send("aborted", { run, form: isForm ? tool : undefined });
    isAborted = true;
  };
  const result = observe(execute, (failed, value) => {
    hasEnded = true;
    if (isListening) delete unsignaled[run];
    if (isListening) attempt(() => signal?.removeEventListener("abort", reportAbort));
    if (signal?.aborted) reportAbort();
    if (!isAborted) return onEnd(failed, value);
    const outcome = failed ? { run, error: describeError(value) } : { run, output: textOf(value) };
    // A tool that obeys its signal ends before the browser has reported the cancellation.
    afterThisTask(() => send("endedLate", outcome));
  });
  isListening = !hasEnded;
  if (isListening && signal) attempt(() => signal.addEventListener("abort", reportAbort));
  else if (isListening) unsignaled[run] = { run, tool, reportAbort };
  return result;
}

/** @param {unknown} value */
function convertedKind(value) {
  if (value === undefined) return "undefined";
  if (value === "") return "emptyString";
  if (typeof value === "string") return /^\s*([[{"\d-]|true|false|null)/.test(value) ? "string" : undefined;
  if (isArray(value)) return "array";
  if (inherits(MAP, value)) return "map";
  if (inherits(SET, value)) return "set";
  return inherits(NODE, value) ? "node" : undefined;
}
