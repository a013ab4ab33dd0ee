// Stands between the page and a function without changing what the page gets from it.

import { PROMISE, Promise, Proxy, apply, attempt, dataOf, define, inherits, isObject, ownerOf } from "./builtins.js";

/** @typedef {(method: Foreign, self: Foreign, args: Foreign[]) => unknown} Around */

/**
 * A proxy keeps the function's name, length and native look.
 * @param {Foreign} method
 * @param {Around} around
 * @returns {Foreign}
 */
export function wrap(method, around) {
  if (Proxy) return new Proxy(method, /** @type {Foreign} */ ({ __proto__: null, apply: around }));
  /** @this {unknown} @param {unknown[]} args */
  return function (...args) {
    return around(method, this, args);
  };
}

/**
 * Puts `around` in front of an object's method, which may be inherited.
 * @param {Foreign} object
 * @param {string} name
 * @param {Around} around
 */
export function intercept(object, name, around) {
  const owner = ownerOf(object, name);
  const method = dataOf(owner, name);
  if (typeof method === "function") define(owner, name, { value: wrap(method, around) });
}

/**
 * Returns or throws what `run` does, and tells `listen` of the outcome. A promise is replaced by the next in its chain,
 * so that a rejection which the page ignores is still reported as unhandled.
 * @param {() => Foreign} run
 * @param {(failed: boolean, value: unknown) => unknown} listen
 * @returns {Foreign}
 */
export function onOutcome(run, listen) {
  /** @param {unknown} value */
  const succeed = (value) => (attempt(() => listen(false, value)), value);
  /** @param {unknown} error */
  const fail = (error) => {
    attempt(() => listen(true, error));
    throw error;
  };
  /** @param {unknown} promise */
  const chain = async (promise) => {
    try {
      return succeed(await promise);
    } catch (error) {
      return fail(error);
    }
  };
  /** @type {Foreign} */
  let result;
  try {
    result = run();
  } catch (error) {
    fail(error);
  }
  if (inherits(PROMISE, result)) return chain(result);
  // `then` is called only once, as some thenables run a query each time.
  const then = isObject(result) && attempt(() => result.then);
  if (typeof then !== "function") return succeed(result);
  // A library's promise, such as that of zone.js, stays one of that library's.
  if (attempt(() => typeof result.catch) === "function") return apply(then, result, [succeed, fail]);
  return chain(new Promise((resolve, reject) => apply(then, result, [resolve, reject])));
}

/**
 * Like `onOutcome`, but the caller gets the very same native promise, and hears of its outcome straight after us.
 * @param {() => unknown} run
 * @param {(failed: boolean, value: unknown) => unknown} listen
 */
export function observe(run, listen) {
  /** @type {unknown} */
  let result;
  const chained = onOutcome(() => (result = run()), listen);
  if (!inherits(PROMISE, result)) return chained;
  ignore(chained);
  return result;
}

/**
 * Runs a call as a task of zone.js, where the page has it. Outside a task, zone.js runs microtasks between an event's
 * listeners, and a polyfill then misses a form's answer.
 * @param {() => unknown} run
 */
export function asPageTask(run) {
  const zone = attempt(() => dataOf(window, "Zone")?.current);
  /** @type {(() => unknown) | undefined} */
  let outcome;
  const work = () => void (outcome = capture(run));
  attempt(() => zone?.scheduleMacroTask("webmcp", work, undefined, () => {}).invoke());
  return (outcome ?? run)();
}

/**
 * Runs a function now, and returns one that repeats what it returned or threw.
 * @param {() => unknown} run
 */
function capture(run) {
  try {
    const result = run();
    return () => result;
  } catch (error) {
    return () => {
      throw error;
    };
  }
}

/** @param {unknown} promise */
export async function ignore(promise) {
  try {
    await promise;
  } catch {
    // Whoever needs the outcome has been told.
  }
}
