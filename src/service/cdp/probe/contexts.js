// Finds the frame's `modelContext`, the browser's or a polyfill's, and hooks it.

import { DOCUMENT, NAVIGATOR, apply, attempt, dataOf, descriptorOf, document, isNative } from "./builtins.js";
import { getPrototypeOf, navigator } from "./builtins.js";
import { send } from "./channel.js";
import { append, each, includes, withFirst } from "./collections.js";
import { guardForms } from "./forms.js";
import { guard } from "./gate.js";
import { ignore, intercept, observe, onOutcome } from "./hooks.js";
import { describeTool, keepListing, listed, relist } from "./listing.js";
import { watchRegistrations } from "./registration.js";
import { watchResult } from "./results.js";
import { eitherEncoding } from "./running.js";
import { beginCall, continueCall, runTracked } from "./tracking.js";
import { textOf } from "./values.js";

/**
 * Gets the browser's own `modelContext`, whatever the page has put in front of it.
 * @type {(() => Foreign) | undefined}
 */
export let native;
/** @type {unknown[]} */
export const polyfills = [];
/** Whether a polyfill is where today's API is, and not only on `navigator`. */
export let hasCurrentPolyfill = false;
let promisedTools = 0;

/** Hooks whatever has appeared since the last look, and says whether anything had. */
export function look() {
  // An origin trial turns the feature on while the page is being parsed.
  let found = !native && hookNative();
  const ofDocument = native && !descriptorOf(document, "modelContext") ? undefined : document.modelContext;
  // Where both exist the older name is an alias, whose getter may print a warning.
  const ofNavigator = ofDocument || native ? dataOf(navigator, "modelContext") : navigator.modelContext;
  each([ofDocument, ofNavigator], (context) => {
    if (typeof context?.registerTool !== "function" || context === native?.()) return;
    if (context === ofDocument && !hasCurrentPolyfill) found = hasCurrentPolyfill = true;
    if (includes(polyfills, context)) return;
    hookPolyfill(context);
    found = true;
  });
  return found;
}

export const listNative = () => native && keepListing(native(), false);

function hookNative() {
  const ofDocument = descriptorOf(DOCUMENT, "modelContext")?.get;
  const ofNavigator = descriptorOf(NAVIGATOR, "modelContext")?.get;
  if (isNative(ofDocument)) native = () => apply(ofDocument, document, []);
  else if (isNative(ofNavigator)) native = () => apply(ofNavigator, navigator, []);
  else return false;

  // The class is tried first, since touching `modelContext` in a blank document can get the renderer killed.
  const { ModelContext } = /** @type {Foreign} */ (window);
  const prototype = isNative(ModelContext) ? ModelContext.prototype : getPrototypeOf(native());
  /** @type {import("./registration.js").AroundExecute} */
  const around = (tool, execute, args) => {
    const call = { tool, signal: args[1]?.signal };
    return guard(call, (edited) => {
      const run = () => watchResult(call, () => execute(edited ? withFirst(args, edited) : args));
      return polyfills.length > 0 ? runTracked({ tool, depth: 0 }, run) : run();
    });
  };
  watchRegistrations(prototype, { polyfilled: false, around, relist: listNative });
  watchPromisedTools(prototype);
  guardForms(native);
  return true;
}

/** @param {Foreign} context */
function hookPolyfill(context) {
  // A later polyfill wraps an earlier one: its `executeTool` comes first, and the `execute` that it was given last.
  const depth = append(polyfills, context);
  /** @type {import("./registration.js").AroundExecute} */
  const around = (tool, execute, args) => executeOnce({ tool, depth }, execute, args);
  watchRegistrations(context, { polyfilled: true, around, relist });
  watchPromisedTools(context);
  each(["unregisterTool", "provideContext", "clearContext"], (method) =>
    intercept(context, method, (original, self, args) => onOutcome(() => apply(original, self, args), relist)),
  );
  // In front of the browser's own API, `executeTool` leads to calls that the browser reports.
  if (!native) {
    intercept(context, "executeTool", (executeTool, self, args) => {
      const { 0: given, 1: input, 2: options } = args;
      const byName = typeof given === "string";
      const tool = byName ? given : given?.name;
      if (typeof tool !== "string" || continueCall(tool, -depth)) return apply(executeTool, self, args);
      const definition = byName || listed[tool] ? undefined : describeTool(given, true);
      /** @param {object | null} [edited] */
      const run = (edited) => apply(executeTool, self, edited ? [given, eitherEncoding(edited), options] : args);
      const call = { input, signal: options?.signal, definition };
      return beginCall({ tool, depth: -depth }, call, run, byName ? undefined : textOf);
    });
  }
  keepListing(context, true);
}

/**
 * Stands in for a polyfilled tool's `execute`, which the polyfill's own transports call directly.
 * @param {import("./tracking.js").TrackedCall} here
 * @param {(args: Foreign[]) => unknown} execute
 * @param {Foreign[]} args
 */
function executeOnce(here, execute, args) {
  const tracked = continueCall(here.tool, here.depth);
  const call = { tool: here.tool, input: args[0], signal: args[1]?.signal };
  /** @param {object | null} [edited] */
  const run = (edited) => watchResult(call, () => execute(edited ? withFirst(args, edited) : args));
  if (!tracked) return beginCall(here, call, run);
  return observe(run, (failed, error) => failed && (tracked.thrown = error));
}

/**
 * A page says with `waitForToolsUntil` that more tools are coming, and CDP does not pass that on.
 * @param {Foreign} context
 */
function watchPromisedTools(context) {
  /** @param {number} change */
  const count = (change) => send("promised", { count: (promisedTools += change) });
  intercept(context, "waitForToolsUntil", (original, self, args) => {
    const result = apply(original, self, args);
    count(1);
    attempt(() => ignore(onOutcome(() => args[0], () => count(-1))));
    return result;
  });
}
