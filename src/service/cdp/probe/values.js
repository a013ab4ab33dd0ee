// Turns what a tool returned or threw into text for the service.

import { attempt, dataOf, isArray, isObject, stringify } from "./builtins.js";
import { each, plainCopy } from "./collections.js";

const MAX_CAUSES = 5;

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
