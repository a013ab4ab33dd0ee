// Watches `registerTool`, native or polyfilled, and swaps each tool's `execute` for a gated one.

import { apply, dataOf, describeError, getOwnPropertyDescriptor, intercept, send } from "./channel.js";

/**
 * What the browser does not report of each tool whose `execute` is ours.
 * @type {Map<string, object>}
 */
const registered = new Map();
/** A polyfill may register through another polyfill, or through the browser. Only the page's own call is reported. */
let registering = false;

export function reportRegistered() {
  for (const details of registered.values()) send("registered", details);
}

/**
 * @param {Foreign} context A `modelContext`, or its prototype.
 * @param {(tool: string, run: (args: Foreign[]) => unknown, args: Foreign[]) => unknown} around Stands in for `execute`.
 * @param {() => void} [changed] Given for a polyfill, whose changes the browser does not see.
 */
export function watchRegistrations(context, around, changed) {
  intercept(context, "registerTool", (registerTool, self, args) => {
    const [tool, options] = args;
    /** @type {Record<PropertyKey, Foreign>} */
    const read = { __proto__: null };
    const passed = Object(tool) === tool ? [standIn(tool, read, around), ...args.slice(1)] : args;
    if (registering) return apply(registerTool, self, passed);

    const site = new Error();
    const nameOf = () => (typeof read.name === "string" ? read.name : String(dataOf(tool, "name") ?? ""));
    /** @param {unknown} error */
    const reportRejection = (error) => {
      if (dataOf(options, "signal")?.aborted) return;
      send("rejected", { name: nameOf(), error: describeError(error).message, stack: site.stack });
    };
    let result;
    registering = true;
    try {
      result = apply(registerTool, self, passed);
    } catch (error) {
      reportRejection(error);
      throw error;
    } finally {
      registering = false;
    }

    const name = nameOf();
    const previous = registered.get(name);
    const details = { name, ...detailsOf(tool, options, read), stack: changed && site.stack };
    registered.set(name, details);
    send("registered", details);
    if (changed) {
      changed();
      dataOf(options, "signal")?.addEventListener?.("abort", changed);
    }
    if (!(result instanceof Promise)) return result;
    // The page gets a promise of its own, so that a rejection which it ignores is still reported as unhandled.
    return result.then(
      (value) => (changed?.(), value),
      (error) => {
        reportRejection(error);
        if (registered.get(name) === details) undo(name, previous);
        throw error;
      },
    );
  });
}

/**
 * @param {string} name
 * @param {object} [previous] The tool that holds this name, if the rejected one was a duplicate.
 */
function undo(name, previous) {
  if (previous) registered.set(name, previous);
  else registered.delete(name);
  send(previous ? "registered" : "unregistered", previous ?? { name });
}

/**
 * The tool as `registerTool` gets it. Each read goes to the page's object, once and in the reader's own order.
 * @param {Foreign} tool
 * @param {Record<PropertyKey, Foreign>} read Collects the values read.
 * @param {Parameters<typeof watchRegistrations>[1]} around
 */
function standIn(tool, read, around) {
  /** @param {PropertyKey} key @param {Foreign} value */
  const swap = (key, value) => {
    read[key] = value;
    if (key !== "execute" || typeof value !== "function") return value;
    return new Proxy(value, {
      apply: (execute, self, args) =>
        around(String(read.name), (given) => apply(execute, self === proxy ? tool : self, given), args),
    });
  };
  // The target is a blank, as a proxy of a frozen tool could not give another `execute`.
  /** @type {object} */
  const proxy = new Proxy(
    {},
    {
      get: (_, key) => swap(key, tool[key]),
      set: (_, key, value) => Reflect.set(tool, key, value),
      has: (_, key) => key in tool,
      ownKeys: () => Reflect.ownKeys(tool),
      getPrototypeOf: () => Reflect.getPrototypeOf(tool),
      getOwnPropertyDescriptor(_, key) {
        const descriptor = getOwnPropertyDescriptor(tool, key);
        if (descriptor && "value" in descriptor) descriptor.value = swap(key, descriptor.value);
        return descriptor && { ...descriptor, configurable: true };
      },
    },
  );
  return proxy;
}

/**
 * @param {Foreign} tool
 * @param {Foreign} options
 * @param {Record<PropertyKey, Foreign>} read
 */
function detailsOf(tool, options, read) {
  const { title, annotations, inputSchema } = read;
  const exposedTo = dataOf(options, "exposedTo");
  const hints = Object.keys(Object(annotations)).map((key) => [key, dataOf(annotations, key)]);
  return {
    title: typeof title === "string" ? title : undefined,
    annotations: Object.fromEntries(
      hints.filter(([, value]) => ["boolean", "string", "number"].includes(typeof value)),
    ),
    outputSchema: jsonOrNothing(read.outputSchema ?? dataOf(tool, "outputSchema")),
    oddSchema: typeof inputSchema !== "object" || Array.isArray(inputSchema) ? jsonOrNothing(inputSchema) : undefined,
    exposedTo: Array.isArray(exposedTo) ? exposedTo.filter((origin) => typeof origin === "string") : undefined,
  };
}

/** @param {unknown} value */
function jsonOrNothing(value) {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}
