// Matches values to the outline of their schema, which the service has read. Only the service judges validity.

import { isNumber } from "lossless-json";
import type { Outline, Variant } from "../api/types";
import { isMembers, same, typeOf, type Members, type Value } from "./value";

/** For a value that no variant of its place can show. */
export const plainVariant = (type: string, { anything }: Outline): Variant => ({
  ...{ type, title: null, description: null, details: {}, choices: null },
  ...{ properties: [], otherProperties: anything, tuple: [], items: null },
});

export const variantsAt = (outline: Outline, place: number | null): Variant[] =>
  outline.places[place ?? outline.anything]!;

export const itemPlace = ({ tuple, items }: Variant, index: number): number | null => tuple[index] ?? items;

export const isNumeric = ({ type }: Variant): boolean => type === "number" || type === "integer";

/** Whether the variant's control can show the value just as it is. */
export function shows(variant: Variant, value: Value): boolean {
  if (variant.choices) return variant.choices.some((choice) => same(choice.value, value));
  if (isNumeric(variant)) return typeOf(value) === "number" || (typeof value === "string" && !isNumber(value));
  return variant.type === typeOf(value);
}

/** How well a value fits a variant, to choose among those of a union. */
export function fit(variant: Variant, value: Value, outline: Outline): number {
  if (!shows(variant, value)) return -Infinity;
  if (!isMembers(value)) return isNumeric(variant) && typeof value === "string" ? 0 : 1;
  const constants = Object.entries(constantsOf(variant, outline));
  const clashes = constants.filter(([name, constant]) => name in value && !same(constant, value[name])).length;
  return variant.properties.filter(({ name }) => Object.hasOwn(value, name)).length - 1000 * clashes;
}

/** The properties that can have one value only, which tell the objects of a union apart. */
function constantsOf({ properties }: Variant, outline: Outline): Members {
  const constants = properties.flatMap(({ name, place }): [string, Value][] => {
    const [only, other] = variantsAt(outline, place);
    return !other && only?.choices?.length === 1 ? [[name, only.choices[0]!.value]] : [];
  });
  return Object.fromEntries(constants);
}

/** The value that a control starts from, where there has to be one. */
export function blank(variant: Variant | undefined, outline: Outline): Value {
  if (variant?.choices) return variant.choices[0]?.value ?? null;
  if (variant?.type === "object") return constantsOf(variant, outline);
  return variant?.type === "array" ? [] : variant?.type === "boolean" ? false : variant?.type === "null" ? null : "";
}

export function labelOf(variant: Variant, outline: Outline): string {
  const { title, type, properties } = variant;
  if (title !== null || type !== "object") return title ?? type;
  const required = properties.filter((property) => property.required);
  const names = (required.length > 0 ? required : properties).slice(0, 3).map(({ name }) => name);
  const [constant] = Object.values(constantsOf(variant, outline));
  return typeof constant === "string" ? constant : names.length > 0 ? `{ ${names.join(", ")} }` : "object";
}

const BOUNDS = {
  format: "",
  minimum: "≥ ",
  exclusiveMinimum: "> ",
  maximum: "≤ ",
  exclusiveMaximum: "< ",
  multipleOf: "step ",
  minLength: "length ≥ ",
  maxLength: "length ≤ ",
  minItems: "items ≥ ",
  maxItems: "items ≤ ",
  pattern: "matches ",
};

export function boundsOf({ details }: Variant): string[] {
  const stated = Object.entries(BOUNDS).filter(([key]) => ["string", "number"].includes(typeof details[key]));
  return stated.map(([key, prefix]) => prefix + String(details[key]));
}

/** A form is of use unless the input is not an object, or may have any properties at all. */
export const hasForm = (outline: Outline): boolean =>
  variantsAt(outline, outline.root).some(
    ({ type, choices, properties, otherProperties }) =>
      type === "object" && !choices && (properties.length > 0 || otherProperties !== outline.anything),
  );

/** The variants that the value at a path may take. */
export function variantsAlong(outline: Outline, path: string[]): Variant[] {
  const child = (variant: Variant, key: string): Variant[] => {
    const listed = variant.properties.find(({ name }) => name === key);
    const place = variant.type === "array" ? itemPlace(variant, Number(key)) : (listed?.place ?? null);
    return place === null ? [] : variantsAt(outline, place);
  };
  const descend = (variants: Variant[], key: string): Variant[] =>
    variants.slice(0, 20).flatMap((variant) => child(variant, key));
  return path.reduce(descend, variantsAt(outline, outline.root));
}
