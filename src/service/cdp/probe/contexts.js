// Finds the frame's `modelContext`, the browser's or a polyfill's, and hooks it.

import { apply, dataOf, defineProperty, getOwnPropertyDescriptor, intercept } from "./channel.js";
import { parse, send, stringify } from "./channel.js";
import { watchResult } from "./conversion.js";
import { guardForms } from "./forms.js";
import { guard } from "./gate.js";
import { describeTool, keepListing, listed, relist } from "./listing.js";
import { enter, follow, onOutcome, pass, report, textOf } from "./tracking.js";
import { watchRegistrations } from "./registration.js";

/**
 * Gets the browser's own `modelContext`, whatever the page has put in front of it.
 * @type {(() => Foreign) | undefined}
 */
export let native;
/** @type {Set<unknown>} */
export const polyfills = new Set();
/** @type {Map<string, AbortController>} */
const running = new Map();

/** Hooks whatever has appeared since the last look, and says whether anything had. */
export function look() {
  // An origin trial turns the feature on while the page is being parsed.
  const foundNative = !native && hookNative();
  const ofDocument = native && !Object.hasOwn(document, "modelContext") ? undefined : document.modelContext;
  // Where both exist the older name is an alias, whose getter may print a warning.
  const ofNavigator = ofDocument ? dataOf(navigator, "modelContext") : navigator.modelContext;
  const found = [...new Set([ofDocument, ofNavigator])].filter(
    (context) => typeof context?.registerTool === "function" && !polyfills.has(context) && context !== native?.(),
  );
  found.forEach(hookPolyfill);
  return foundNative || found.length > 0;
}

function hookNative() {
  for (const [owner, prototype] of /** @type {const} */ ([
    [document, Document.prototype],
    [navigator, Navigator.prototype],
  ])) {
    const get = getOwnPropertyDescriptor(prototype, "modelContext")?.get;
    if (get && String(get).includes("[native code]")) native ??= () => apply(get, owner, []);
  }
  if (!native) return false;
  watchRegistrations(Reflect.get(window, "ModelContext")?.prototype, (tool, execute, args) =>
    guard({ tool, signal: args[1]?.signal }, (edited) => {
      const run = () => watchResult(tool, execute(edited ? [edited, ...args.slice(1)] : args));
      return polyfills.size > 0 ? pass({ tool, depth: 0 }, run) : run();
    }),
  );
  guardForms(native);
  return true;
}

/** @param {Foreign} context */
function hookPolyfill(context) {
  // A later polyfill wraps an earlier one: its `executeTool` comes first, and the `execute` that it was given last.
  const depth = polyfills.add(context).size;
  watchRegistrations(context, (tool, execute, args) => executeOnce({ tool, depth }, execute, args), relist);
  for (const method of ["unregisterTool", "provideContext", "clearContext"]) {
    intercept(context, method, (original, self, args) => onOutcome(() => apply(original, self, args), relist));
  }
  // In front of the browser's own API, `executeTool` leads to calls that the browser reports.
  if (!native) {
    intercept(context, "executeTool", (executeTool, self, args) => {
      const [given, input, options] = args;
      const tool = given?.name;
      if (typeof tool !== "string" || follow(tool, -depth)) return apply(executeTool, self, args);
      const definition = listed.has(tool) ? undefined : describeTool(given, true);
      /** @param {object | null} [edited] */
      const run = (edited) => apply(executeTool, self, edited ? [given, eitherEncoding(edited), options] : args);
      return enter({ tool, depth: -depth }, { input, signal: options?.signal, definition }, run, textOf);
    });
  }
  keepListing(context, true);
}

/**
 * Stands in for a polyfilled tool's `execute`, which the polyfill's own transports call directly.
 * @param {import("./tracking.js").Passage} here
 * @param {(args: Foreign[]) => unknown} execute
 * @param {Foreign[]} args
 */
function executeOnce(here, execute, args) {
  const passage = follow(here.tool, here.depth);
  /** @param {object | null} [edited] */
  const run = (edited) => watchResult(here.tool, execute(edited ? [edited, ...args.slice(1)] : args));
  if (!passage) return enter(here, { input: args[0], signal: args[1]?.signal }, run);
  try {
    const result = run();
    if (result instanceof Promise) result.catch((error) => (passage.thrown = error));
    return result;
  } catch (error) {
    throw (passage.thrown = error);
  }
}

/**
 * Runs a polyfilled tool for the service, which has already applied the rules.
 * @param {{call: string, tool: string, input: object}} order
 */
export async function runTool({ call, tool, input }) {
  const controller = new AbortController();
  const { signal } = controller;
  const passage = { tool, depth: -Infinity };
  const run = () => {
    const found = listed.get(tool);
    if (!found) throw new Error(`The page no longer has the tool ${stringify(tool)}.`);
    return found.context.executeTool(found.tool, eitherEncoding(input), { signal });
  };
  running.set(call, controller);
  try {
    await report(call, passage, signal, () => pass(passage, run));
  } catch {
    // The service has been told.
  }
  running.delete(call);
}

/** @param {string} call */
export function cancelTool(call) {
  running.get(call)?.abort();
}

/**
 * One argument for the polyfills that take an object and those that take JSON, so that no call is tried twice.
 * @param {object} input
 */
function eitherEncoding(input) {
  const json = stringify(input);
  const both = parse(json);
  defineProperty(both, Symbol.toPrimitive, { value: () => json });
  return both;
}

/**
 * Says what this frame can do, and lists its tools if they may have come before us.
 * @param {{late: boolean, closed: boolean}} state
 */
export function greet({ late, closed }) {
  const policy = document.featurePolicy;
  const allowed = !policy?.features().includes("tools") || policy.allowsFeature("tools");
  const listing = polyfills.size > 0 || Boolean(late && allowed && native);
  const facts = { native: Boolean(native), polyfill: polyfills.size > 0, secure: isSecureContext, allowed };
  send("hello", { ...facts, keyed: originAgentCluster, late, closed, listing });
  if (late && allowed && native) keepListing(native(), false);
  relist();
}
