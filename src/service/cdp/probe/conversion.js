// Tells the service when a tool returns something that will not reach its caller as it is.

import { send } from "./channel.js";

/**
 * @param {string} tool
 * @param {unknown} result
 */
export function watchResult(tool, result) {
  /** @param {unknown} value */
  const report = (value) => {
    const kind = convertedKind(value);
    if (kind) send("returned", { tool, kind });
  };
  // The caller gets the very same promise, and hears of its outcome straight after us.
  if (result instanceof Promise) result.then(report, () => {});
  else report(result);
  return result;
}

/** @param {unknown} value */
function convertedKind(value) {
  if (value === undefined) return "undefined";
  if (value === "") return "emptyString";
  if (typeof value === "string") return /^\s*([[{"\d-]|true|false|null)/.test(value) ? "string" : undefined;
  if (value instanceof Map) return "map";
  if (value instanceof Set) return "set";
  return value instanceof Node ? "node" : undefined;
}
