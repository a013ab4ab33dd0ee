// Watches `registerTool`, native or polyfilled, and swaps each tool's `execute` for a gated one.

import { Error, Proxy, Reflect, apply, attempt, dataOf, define, descriptorOf, getPrototypeOf } from "./builtins.js";
import { isArray, isObject, keys, stringify } from "./builtins.js";
import { send } from "./channel.js";
import { dictionary, each, filter, find, plainCopy, valuesOf, withFirst } from "./collections.js";
import { intercept, onOutcome, wrap } from "./hooks.js";
import { describeError } from "./values.js";

/**
 * Stands in for `execute`.
 * @typedef {(tool: string, execute: (args: Foreign[]) => unknown, args: Foreign[]) => unknown} AroundExecute
 */

const TOOL_FIELDS = ["name", "title", "description", "inputSchema", "outputSchema", "annotations", "execute"];
/** Where other APIs take a tool's input schema. The browser ignores these. */
const OTHER_SCHEMA_KEYS = ["parameters", "params", "input_schema", "inputschema", "schema"];

/**
 * What the browser does not report of each tool whose `execute` is ours.
 * @type {Record<string, object>}
 */
const registered = dictionary();
/** A polyfill may register through another polyfill, or through the browser. Only the page's own call is reported. */
let registering = false;

export function reportRegistered() {
  each(valuesOf(registered), (details) => send("registered", details));
}

/**
 * @param {Foreign} context A `modelContext`, or its prototype.
 * @param {{polyfilled: boolean, around: AroundExecute, relist: () => void}} hooks
 */
export function watchRegistrations(context, { polyfilled, around, relist }) {
  intercept(context, "registerTool", (registerTool, self, args) => {
    const { 0: tool, 1: options } = args;
    const read = dictionary();
    const gated = isObject(tool) ? attempt(() => standIn(tool, read, around)) : undefined;
    const passed = gated ? withFirst(args, gated) : args;
    if (registering) return apply(registerTool, self, passed);

    const site = attempt(() => new Error());
    const nameOf = () => (typeof read.name === "string" ? read.name : `${dataOf(tool, "name") ?? ""}`);
    /** @type {(() => void) | undefined} */
    let undo;
    const announce = () => {
      const inputSchema = attempt(() => schemaText(read.inputSchema) ?? "");
      const name = nameOf();
      const stack = polyfilled ? attempt(() => site?.stack) : undefined;
      // Chromium leaves out a schema with Latin-1 letters. One that only the page's code can read must be listed.
      const lost = inputSchema && /[^\0-\x7f]/.test(inputSchema) ? inputSchema : undefined;
      if (gated) undo = recordDetails(name, { name, ...detailsOf(tool, options, read), inputSchema: lost, stack });
      if (polyfilled || inputSchema === undefined) relist();
      if (polyfilled) dataOf(options, "signal")?.addEventListener?.("abort", relist);
    };
    const register = () => {
      registering = true;
      try {
        const result = apply(registerTool, self, passed);
        attempt(announce);
        return result;
      } finally {
        registering = false;
      }
    };
    return onOutcome(register, (failed, error) => {
      if (!failed) return polyfilled && relist();
      undo?.();
      if (dataOf(options, "signal")?.aborted) return;
      send("rejected", { name: nameOf(), error: describeError(error).message, stack: attempt(() => site?.stack) });
    });
  });
}

/**
 * Returns the way to take it back. A rejected duplicate gives the name back to the tool that holds it.
 * @param {string} name
 * @param {object} details
 */
function recordDetails(name, details) {
  const previous = registered[name];
  registered[name] = details;
  send("registered", details);
  return () => {
    if (registered[name] !== details) return;
    if (previous) registered[name] = previous;
    else delete registered[name];
    send(previous ? "registered" : "unregistered", previous ?? { name });
  };
}

/**
 * The tool as `registerTool` gets it. Each read goes to the page's object, once and in the reader's own order.
 * @param {Foreign} tool
 * @param {Record<PropertyKey, Foreign>} read Collects the values read.
 * @param {AroundExecute} around
 */
function standIn(tool, read, around) {
  /** @param {PropertyKey} key @param {Foreign} value */
  const swap = (key, value) => {
    read[key] = value;
    if (key !== "execute" || typeof value !== "function") return value;
    return wrap(value, (execute, self, args) =>
      around(`${read.name}`, (given) => apply(execute, self === gated ? tool : self, given), args),
    );
  };
  /** @type {ProxyHandler<object> & {__proto__: null}} */
  const forwarding = {
    __proto__: null,
    get: (_, key) => swap(key, tool[key]),
    set: (_, key, value) => attempt(() => ((tool[key] = value), true)) ?? false,
    has: (_, key) => key in tool,
    ownKeys: () => attempt(() => Reflect.ownKeys(tool)) ?? keys(tool),
    getPrototypeOf: () => getPrototypeOf(tool),
    getOwnPropertyDescriptor(_, key) {
      const descriptor = descriptorOf(tool, key);
      if (descriptor && "value" in descriptor) descriptor.value = swap(key, descriptor.value);
      if (descriptor) descriptor.configurable = true;
      return descriptor;
    },
  };
  // The target is a blank, as a proxy of a frozen tool could not give another `execute`.
  /** @type {object} */
  const gated = Proxy ? new Proxy({}, forwarding) : {};
  if (!Proxy) each(TOOL_FIELDS, (key) => define(gated, key, { get: () => swap(key, tool[key]), enumerable: true }));
  return gated;
}

/**
 * @param {Foreign} tool
 * @param {Foreign} options
 * @param {Record<PropertyKey, Foreign>} read
 */
function detailsOf(tool, options, read) {
  const { title, annotations, inputSchema } = read;
  const exposedTo = dataOf(options, "exposedTo");
  const hints = dictionary();
  each(isObject(annotations) ? keys(annotations) : [], (key) => {
    const value = dataOf(annotations, key);
    if (typeof value === "boolean" || typeof value === "string" || typeof value === "number") hints[key] = value;
  });
  const isOdd = typeof inputSchema !== "object" || isArray(inputSchema);
  return {
    title: typeof title === "string" ? title : undefined,
    annotations: hints,
    outputSchema: attempt(() => stringify(read.outputSchema ?? dataOf(tool, "outputSchema"))),
    oddSchema: isOdd ? attempt(() => stringify(inputSchema)) : undefined,
    schemaKey: inputSchema === undefined ? find(OTHER_SCHEMA_KEYS, (key) => isObject(dataOf(tool, key))) : undefined,
    exposedTo: isArray(exposedTo) ? filter(exposedTo, (origin) => typeof origin === "string") : undefined,
  };
}

/**
 * A schema's JSON, read without running the page's code. Throws if that cannot be done.
 * @param {Foreign} schema
 */
function schemaText(schema) {
  if (isObject(schema) && "toJSON" in schema) throw schema;
  return stringify(plainCopy(schema));
}
