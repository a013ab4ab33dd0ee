// All that the probe takes from the global object. A page may shadow or replace any global, before or after we attach,
// so each is taken once, and from a literal or an instance where that is possible. The linter keeps other modules from
// using globals, iterators and the methods of arrays and promises.

export const { document, navigator } = window;
export const { freeze, getPrototypeOf, keys, setPrototypeOf } = /** @type {ObjectConstructor} */ ({}.constructor);
const { defineProperty, getOwnPropertyDescriptor } = /** @type {ObjectConstructor} */ ({}.constructor);
const { isPrototypeOf } = {};
const functions = getPrototypeOf(() => {});

/** @type {(method: Foreign, self: unknown, args: unknown[]) => Foreign} */
export const apply = functions.call.bind(functions.apply);
export const { isArray } = /** @type {ArrayConstructor} */ ([].constructor);
export const { stringify, parse } = window.JSON;
export const { AbortController, Error, MutationObserver, Object, Reflect, performance } = window;
export const Promise = /** @type {PromiseConstructor} */ ((async () => {})().constructor);
export const toPrimitive = window.Symbol?.toPrimitive;
export const startTimer = window.setTimeout.bind(window);
export const stopTimer = window.clearTimeout.bind(window);

/** @type {(value: unknown) => boolean} */
export const isObject = (value) => (typeof value === "object" && value !== null) || typeof value === "function";

/** @param {unknown} method */
export const isNative = (method) =>
  typeof method === "function" && /\[native code\]/.test(apply(functions.toString, method, []));

/**
 * A global class, unless the page has put its own in its place.
 * @param {string} name
 */
function nativeClass(name) {
  const found = /** @type {Foreign} */ (window)[name];
  return isNative(found) ? found : undefined;
}

/** @type {ProxyConstructor | undefined} */
export const Proxy = nativeClass("Proxy");
/** @type {WeakRefConstructor | undefined} */
export const WeakRef = nativeClass("WeakRef");
/** @type {typeof window.MessageChannel | undefined} */
const MessageChannel = nativeClass("MessageChannel");

/** @param {string} tag */
const prototypeOfTag = (tag) =>
  getPrototypeOf(apply(getPrototypeOf(document).createElementNS, document, ["http://www.w3.org/1999/xhtml", tag]));

export const FORM = prototypeOfTag("form");
export const INPUT = prototypeOfTag("input");
export const OPTION = prototypeOfTag("option");
export const SELECT = prototypeOfTag("select");
export const TEXTAREA = prototypeOfTag("textarea");
export const ELEMENT = ownerOf(FORM, "attachShadow");
export const NODE = ownerOf(FORM, "getRootNode");
export const DOCUMENT = ownerOf(getPrototypeOf(document), "createElementNS");
export const NAVIGATOR = getPrototypeOf(navigator);
export const PROMISE = Promise.prototype;
export const MAP = nativeClass("Map")?.prototype;
export const SET = nativeClass("Set")?.prototype;

// Taken from the prototypes also because a form's fields hide its methods by their names.
const { addEventListener, dispatchEvent, getAttribute, getRootNode } = FORM;

/** @type {(target: EventTarget, type: string, listener: (event: Foreign) => unknown) => void} */
export const listenFirst = (target, type, listener) => apply(addEventListener, target, [type, listener, true]);
/** @type {(target: EventTarget, event: Event) => void} */
export const dispatch = (target, event) => apply(dispatchEvent, target, [event]);
/** @type {(element: Element, name: string) => string | null} */
export const attributeOf = (element, name) => apply(getAttribute, element, [name]);
/** @type {(node: Node) => Foreign} */
export const rootOf = (node) => apply(getRootNode, node, []);
/** @type {(prototype: Foreign, value: unknown) => boolean} */
export const inherits = (prototype, value) => prototype !== undefined && apply(isPrototypeOf, prototype, [value]);

/**
 * @param {Foreign} object
 * @param {PropertyKey} key
 * @returns {PropertyDescriptor | undefined}
 */
export function descriptorOf(object, key) {
  const descriptor = isObject(object) ? getOwnPropertyDescriptor(object, key) : undefined;
  return descriptor && setPrototypeOf(descriptor, null);
}

/**
 * Reads an own property without running a getter, which the page could notice.
 * @param {Foreign} object
 * @param {PropertyKey} key
 * @returns {Foreign}
 */
export const dataOf = (object, key) => descriptorOf(object, key)?.value;

/**
 * The object or prototype that has a property as its own.
 * @param {Foreign} object
 * @param {string} key
 * @returns {Foreign}
 */
export function ownerOf(object, key) {
  while (object && !descriptorOf(object, key)) object = getPrototypeOf(object);
  return object;
}

/**
 * @param {Foreign} object
 * @param {PropertyKey} key
 * @param {PropertyDescriptor} descriptor
 */
export function define(object, key, descriptor) {
  attempt(() => defineProperty(object, key, setPrototypeOf(descriptor, null)));
}

/**
 * Runs work of ours whose failure the page must not feel.
 * @template T
 * @param {() => T} work
 */
export function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** @param {() => void} action */
export function afterThisTask(action) {
  // A hidden tab delays timers, but not messages.
  if (!MessageChannel) return void startTimer(action);
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => (port1.close(), action());
  port2.postMessage(null);
}
