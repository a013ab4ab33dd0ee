// Sends messages to the service.

import { attempt, stringify } from "./builtins.js";
import { plainCopy } from "./collections.js";

/** @type {((payload: string) => void) | undefined} */
let binding;

/**
 * Takes the service's binding off the global object, and says whether it was there.
 * @param {string} name
 */
export function takeBinding(name) {
  const global = /** @type {Foreign} */ (window);
  if (typeof global[name] !== "function") return false;
  binding = global[name];
  return delete global[name];
}

export function dropBinding() {
  binding = undefined;
}

/**
 * @param {string} is
 * @param {object} fields
 */
export function send(is, fields) {
  attempt(() => binding?.(`{"${is}":${stringify(plainCopy(fields))}}`));
}
