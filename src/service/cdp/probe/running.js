// Runs the service's own calls, where CDP cannot: a polyfill's tools, and input with a key beyond ASCII.
// The service has already applied the rules.

import { AbortController, Error, Promise, afterThisTask, attempt, define, parse } from "./builtins.js";
import { stringify, toPrimitive } from "./builtins.js";
import { send } from "./channel.js";
import { dictionary, find, plainCopy } from "./collections.js";
import { native } from "./contexts.js";
import { guard, isWithheld } from "./gate.js";
import { asPageTask, ignore } from "./hooks.js";
import { listed, ownTools, testingApiFor } from "./listing.js";
import { reportOutcome, runTracked } from "./tracking.js";
import { describeError } from "./values.js";

/**
 * @typedef {{call: string, tool: string, input: object}} OwnCall
 * @type {Record<string, AbortController | undefined>}
 */
const running = dictionary();

/** @param {OwnCall} call */
export function runPolyfilled({ call, tool, input }) {
  cancelable(call, (signal) => {
    const tracked = { tool, depth: -Infinity };
    const run = () => {
      const found = listed[tool];
      if (!found) throw noSuchTool(tool);
      const testing = testingApiFor(found.context);
      if (testing) return testing.executeTool(tool, stringify(plainCopy(input)), { signal });
      return found.context.executeTool(eitherNaming(found.tool), eitherEncoding(input), { signal });
    };
    const start = () => runTracked(tracked, () => asPageTask(run));
    return reportOutcome(call, tracked, signal, isWithheld(tool) ? () => guard({ tool, call, signal }, start) : start);
  });
}

/**
 * The browser reports this call like any other. The service knows it by its input.
 * @param {OwnCall} call
 */
export function runNative({ call, tool, input }) {
  cancelable(call, async (signal) => {
    try {
      const context = native?.();
      const found = find(await ownTools(context), (it) => it.name === tool);
      if (!found) throw noSuchTool(tool);
      const json = stringify(plainCopy(input));
      send("starting", { call, tool, input: json });
      await context.executeTool(found, convertingTo(json, plainCopy(input)), { signal });
    } catch (error) {
      send("refused", { call, error: describeError(error).message });
    }
  });
}

/** @param {string} call */
export function cancelCall(call) {
  running[call]?.abort();
}

/**
 * @param {string} call
 * @param {(signal?: AbortSignal) => unknown} run
 */
async function cancelable(call, run) {
  running[call] = attempt(() => new AbortController());
  // As with a call through CDP, the service's later commands come first if the page has been busy.
  await new Promise((resolve) => afterThisTask(() => resolve(undefined)));
  await ignore(attempt(() => run(running[call]?.signal)));
  delete running[call];
}

/** @param {string} tool */
const noSuchTool = (tool) => new Error(`The page no longer has the tool ${stringify(tool)}.`);

/**
 * One argument for the polyfills that take an object and those that take JSON, so that no call is tried twice.
 * @param {object} input
 */
export function eitherEncoding(input) {
  const json = stringify(plainCopy(input));
  return convertingTo(json, parse(json));
}

/**
 * Likewise for a tool. A polyfill whose tools name no window is from the time when `executeTool` took a name.
 * @param {Foreign} tool
 */
const eitherNaming = (tool) => ((tool.source ?? tool.window) ? tool : convertingTo(tool.name, { __proto__: tool }));

/**
 * @param {string} text
 * @param {object} object
 */
function convertingTo(text, object) {
  define(object, toPrimitive ?? "toString", { value: () => text });
  return object;
}
