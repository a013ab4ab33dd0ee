// Lists and maps made of syntax alone, since a page may have replaced `Map` or the methods of arrays.

import { descriptorOf, isArray, keys, setPrototypeOf } from "./builtins.js";

/** @type {<T>(list: ArrayLike<T>, visit: (item: T) => unknown) => void} */
export const each = (list, visit) => {
  for (let at = 0; at < list.length; at++) visit(list[at]);
};

/** @type {<T>(list: T[], item: T) => number} */
export const append = (list, item) => ((list[list.length] = item), list.length);

/** @type {<T, U>(list: ArrayLike<T>, expand: (item: T) => ArrayLike<U>) => U[]} */
export const flatMap = (list, expand) => {
  /** @type {Foreign[]} */
  const all = [];
  each(list, (item) => each(expand(item), (part) => append(all, part)));
  return all;
};

/** @type {<T, U>(list: ArrayLike<T>, convert: (item: T) => U) => U[]} */
export const map = (list, convert) => flatMap(list, (item) => [convert(item)]);

/** @type {<T>(list: ArrayLike<T>, isWanted: (item: T) => unknown) => T[]} */
export const filter = (list, isWanted) => flatMap(list, (item) => (isWanted(item) ? [item] : []));

/** @type {<T>(list: ArrayLike<T>, isWanted: (item: T) => unknown) => T | undefined} */
export const find = (list, isWanted) => {
  for (let at = 0; at < list.length; at++) if (isWanted(list[at])) return list[at];
};

/** @type {(list: ArrayLike<unknown>, wanted: unknown) => boolean} */
export const includes = (list, wanted) => find(list, (item) => item === wanted) !== undefined;

/** @type {(list: Foreign[], first: unknown) => Foreign[]} */
export const withFirst = (list, first) => {
  const changed = map(list, (item) => item);
  changed[0] = first;
  return changed;
};

/** @type {<T>() => Record<PropertyKey, T>} */
export const dictionary = () => /** @type {Foreign} */ ({ __proto__: null });

/** @type {<T>(entries: Record<string, T>) => T[]} */
export const valuesOf = (entries) => map(keys(entries), (key) => entries[key]);

/** Its subclasses put their private fields on the object that it is given. */
class Borrowed {
  /** @param {object} object */
  constructor(object) {
    return object;
  }
}

/**
 * Works like a `WeakMap`.
 * @template T
 * @returns {{get(key: object): T | undefined, set(key: object, value: T | undefined): void}}
 */
export function weakMap() {
  return class Entry extends Borrowed {
    /** @type {T | undefined} */
    #value;
    /** @param {object} key */
    static get = (key) => (#value in key ? key.#value : undefined);
    /** @param {object} key @param {T | undefined} value */
    static set = (key, value) => void ((#value in key ? key : new Entry(key)).#value = value);
  };
}

/**
 * Copies data without its prototypes, so that no `toJSON` of the page's applies to it. Throws on a getter.
 * @param {Foreign} value
 * @returns {Foreign}
 */
export function plainCopy(value) {
  if (typeof value !== "object" || value === null) return value;
  const copy = setPrototypeOf(isArray(value) ? [] : {}, null);
  each(keys(value), (key) => {
    const descriptor = descriptorOf(value, key);
    if (descriptor?.get || (key === "toJSON" && typeof descriptor?.value === "function")) throw key;
    copy[key] = plainCopy(descriptor?.value);
  });
  return copy;
}
