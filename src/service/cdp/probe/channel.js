// The line to the service, and the means to stand in the page's way unnoticed.

// Taken before the page's own scripts can replace them.
export const { stringify, parse } = JSON;
export const { apply, defineProperty, getOwnPropertyDescriptor, getPrototypeOf } = Reflect;
export const startTimer = setTimeout.bind(window);
export const stopTimer = clearTimeout.bind(window);

/** @type {((payload: string) => void) | undefined} */
let binding;

/**
 * Takes the service's binding off the global object, and says whether it was there.
 * @param {string} name
 */
export function takeBinding(name) {
  const found = Reflect.get(window, name);
  if (typeof found !== "function") return false;
  binding = found;
  return Reflect.deleteProperty(window, name);
}

export function dropBinding() {
  binding = undefined;
}

/**
 * @param {string} is
 * @param {object} fields
 */
export function send(is, fields) {
  try {
    binding?.(`{"${is}":${stringify(fields)}}`);
  } catch {
    // A value that is not JSON is the page's affair, and must not make its call fail differently.
  }
}

/**
 * Puts `around` in front of a method. A proxy keeps the method's name, length and native look.
 * @param {Foreign} owner
 * @param {string} name
 * @param {(method: Foreign, self: Foreign, args: Foreign[]) => unknown} around
 */
export function intercept(owner, name, around) {
  while (owner && !Object.hasOwn(owner, name)) owner = getPrototypeOf(owner);
  const method = owner && dataOf(owner, name);
  return typeof method === "function" && defineProperty(owner, name, { value: new Proxy(method, { apply: around }) });
}

/**
 * Reads an own property without running a getter, which the page could notice.
 * @param {Foreign} object
 * @param {string} key
 * @returns {Foreign}
 */
export function dataOf(object, key) {
  return Object(object) === object ? getOwnPropertyDescriptor(object, key)?.value : undefined;
}

/** @param {Foreign} error */
export function describeError(error) {
  try {
    if (typeof error?.message !== "string") return { message: typeof error === "string" ? error : stringify(error) };
    const message = error.name ? `${error.name}: ${error.message}` : error.message;
    return { message, stack: typeof error.stack === "string" ? error.stack : undefined };
  } catch {
    return { message: "An error that cannot be shown" };
  }
}
