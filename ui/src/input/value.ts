// Input as the user wrote it. Numbers keep their digits, so that what is on screen is what is sent.

import { isLosslessNumber, isNumber, LosslessNumber, parse, stringify } from "lossless-json";
import { messageOf } from "../api/service";

export type Value = string | number | LosslessNumber | boolean | null | Value[] | Members;
export type Members = { [key: string]: Value };

export type Parsed = { value: Members; fault?: undefined } | { value?: undefined; fault: string };

export function parseInput(text: string): Parsed {
  try {
    const value = parse(text);
    return isMembers(value) ? { value } : { fault: "The input must be a JSON object, in { }." };
  } catch (failure) {
    return { fault: messageOf(failure) };
  }
}

export const print = (value: unknown): string => stringify(value, null, 2) ?? "";

export function isMembers(value: unknown): value is Members {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isLosslessNumber(value);
}

export function typeOf(value: Value): string {
  if (value === null) return "null";
  return isLosslessNumber(value) ? "number" : Array.isArray(value) ? "array" : typeof value;
}

export function same(a: unknown, b: unknown): boolean {
  const plain = (value: unknown): unknown => (isLosslessNumber(value) ? Number(value.value) : value);
  return stringify(plain(a)) === stringify(plain(b));
}

/** Text that is not a number yet, such as `-0.`, is kept as a string, which the schema check then flags. */
export const typedNumber = (text: string): Value => (isNumber(text) ? new LosslessNumber(text) : text);

export const member = <T>(object: Record<string, T>, key: string): T | undefined =>
  Object.hasOwn(object, key) ? object[key] : undefined;

export const childPointer = (pointer: string, key: string | number): string =>
  `${pointer}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;

export function steps(pointer: string): string[] {
  const escaped = pointer.split("/").slice(1);
  return escaped.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** A copy with one place changed; `undefined` takes it out. */
export function setAt(parent: Value | undefined, [key, ...rest]: string[], value?: Value): Value | undefined {
  if (key === undefined) return value;
  if (Array.isArray(parent)) {
    const item = setAt(parent[Number(key)], rest, value);
    return item === undefined ? parent.toSpliced(Number(key), 1) : parent.toSpliced(Number(key), 1, item);
  }
  const members = isMembers(parent) ? parent : {};
  const child = setAt(member(members, key), rest, value);
  if (child !== undefined) return { ...members, [key]: child };
  return Object.fromEntries(Object.entries(members).filter(([name]) => name !== key));
}
