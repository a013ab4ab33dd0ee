// Reads a schema for the controls that it calls for. Whether a value is valid is for the service to say.

import { isNumber } from "lossless-json";
import { isMembers, member, same, steps, typeOf, type Members, type Value } from "./value";

/** One form that a value may take: a schema with its references followed and its unions taken apart. */
export type Shape = { type: string; schema: Members; choices?: Choice[] };
export type Choice = { value: Value; title?: string };
export type Property = { name: string; schema: Value | undefined; required: boolean };

const ANY = ["string", "number", "boolean", "object", "array", "null"];
/** Ends the reading of a schema whose references circle or whose unions multiply. */
const MOST_STEPS = 2000;

const list = (value: Value | undefined): Value[] => (Array.isArray(value) ? value : []);
const members = (value: Value | undefined): Members => (isMembers(value) ? value : {});
export const text = (value: Value | undefined): string | undefined => (typeof value === "string" ? value : undefined);

export function shapesOf(schema: Value | undefined, root: Value): Shape[] {
  const shapes = expand(schema, root, { steps: MOST_STEPS }, []).flatMap(split);
  if (shapes.length < 2 || !shapes.every((shape) => shape.choices)) return shapes;
  const choices = shapes.flatMap((shape) => shape.choices!);
  return [{ type: shapes[0]!.type, schema: { ...shapes[0]!.schema, ...members(schema) }, choices }];
}

function expand(schema: Value | undefined, root: Value, budget: { steps: number }, trail: Value[]): Members[] {
  if (!isMembers(schema) || trail.includes(schema) || budget.steps-- <= 0) return [{}];
  const { $ref, allOf, anyOf, oneOf, ...own } = schema;
  const within = (part: Value | undefined): Members[] => expand(part, root, budget, [...trail, schema]);
  const factors = [
    typeof $ref === "string" ? within(follow($ref, root)) : [],
    ...list(allOf).map(within),
    list(anyOf).flatMap(within),
    list(oneOf).flatMap(within),
  ];
  const combine = (sofar: Members[], factor: Members[]): Members[] =>
    sofar.flatMap((outer) => (budget.steps-- > 0 ? factor.map((inner) => merge(outer, inner)) : [outer]));
  return factors.filter((factor) => factor.length > 0).reduce(combine, [own]);
}

function follow(reference: string, root: Value): Value | undefined {
  if (!/^#(\/|$)/.test(reference)) return undefined;
  const step = (at: Value | undefined, key: string): Value | undefined =>
    Array.isArray(at) ? at[Number(key)] : member(members(at), key);
  try {
    return steps(decodeURIComponent(reference)).reduce(step, root);
  } catch {
    return undefined;
  }
}

function merge(outer: Members, inner: Members): Members {
  const merged = { ...inner, ...outer };
  if (inner.title !== undefined) merged.title = inner.title;
  if (inner.type !== undefined) merged.type = inner.type;
  if (outer.required && inner.required) merged.required = [...list(outer.required), ...list(inner.required)];
  if (outer.properties && inner.properties) {
    const own = members(outer.properties);
    const added = Object.entries(members(inner.properties)).map(([name, schema]): [string, Value] => [
      name,
      Object.hasOwn(own, name) ? { allOf: [schema, own[name]!] } : schema,
    ]);
    merged.properties = { ...own, ...Object.fromEntries(added) };
  }
  return merged;
}

function split(schema: Members): Shape[] {
  const values = schema.const !== undefined ? [schema.const] : list(schema.enum);
  if (values.length > 0) {
    const title = values.length === 1 ? text(schema.title) : undefined;
    return [
      {
        type: text(schema.type) ?? (schema.enum ? "enum" : "const"),
        schema,
        choices: values.map((value) => ({ value, title })),
      },
    ];
  }
  const declared = [schema.type].flat().filter((type) => type === "integer" || ANY.includes(type as string));
  const implied = schema.properties ? ["object"] : schema.items || schema.prefixItems ? ["array"] : ANY;
  return (declared.length > 0 ? (declared as string[]) : implied).map((type) => ({ type, schema }));
}

export const isNumeric = ({ type }: Shape): boolean => type === "number" || type === "integer";

/** Whether the shape's control can show the value just as it is. */
export function shows(shape: Shape, value: Value): boolean {
  if (shape.choices) return shape.choices.some((choice) => same(choice.value, value));
  if (isNumeric(shape)) return typeOf(value) === "number" || (typeof value === "string" && !isNumber(value));
  return shape.type === typeOf(value);
}

/** How well a value fits a shape, to choose among those of a union. */
export function fit(shape: Shape, value: Value, root: Value): number {
  if (!shows(shape, value)) return -Infinity;
  if (!isMembers(value)) return isNumeric(shape) && typeof value === "string" ? 0 : 1;
  const constants = Object.entries(constantsOf(shape, root));
  const clashes = constants.filter(([name, constant]) => name in value && !same(constant, value[name])).length;
  return propertiesOf(shape).filter(({ name }) => Object.hasOwn(value, name)).length - 1000 * clashes;
}

export function propertiesOf({ schema }: Shape): Property[] {
  const [properties, required] = [members(schema.properties), list(schema.required)];
  const names = new Set([...Object.keys(properties), ...required.filter((name) => typeof name === "string")]);
  return [...names].map((name) => ({ name, schema: member(properties, name), required: required.includes(name) }));
}

export function itemSchema({ schema }: Shape, index: number): Value | undefined {
  if (Array.isArray(schema.items)) return schema.items[index] ?? schema.additionalItems;
  return list(schema.prefixItems)[index] ?? schema.items;
}

/** The properties that can have one value only, which tell the objects of a union apart. */
function constantsOf(shape: Shape, root: Value): Members {
  const constants = propertiesOf(shape).flatMap(({ name, schema }): [string, Value][] => {
    const [only, other] = shapesOf(schema, root);
    return !other && only?.choices?.length === 1 ? [[name, only.choices[0]!.value]] : [];
  });
  return Object.fromEntries(constants);
}

/** The value that a control starts from, where there has to be one. */
export function blank(shape: Shape | undefined, root: Value): Value {
  if (shape?.choices) return shape.choices[0]!.value;
  if (shape?.type === "object") return constantsOf(shape, root);
  return shape?.type === "array" ? [] : shape?.type === "boolean" ? false : shape?.type === "null" ? null : "";
}

export function labelOf(shape: Shape, root: Value): string {
  if (shape.type !== "object") return text(shape.schema.title) ?? shape.type;
  const properties = propertiesOf(shape);
  const required = properties.filter((property) => property.required);
  const names = (required.length > 0 ? required : properties).slice(0, 3).map(({ name }) => name);
  const constant = Object.values(constantsOf(shape, root))[0];
  return text(shape.schema.title) ?? text(constant) ?? (names.length > 0 ? `{ ${names.join(", ")} }` : "object");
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

export function boundsOf({ schema }: Shape): string[] {
  const stated = Object.entries(BOUNDS).filter(([key]) => ["string", "number"].includes(typeof schema[key]));
  return stated.map(([key, prefix]) => prefix + String(schema[key]));
}

/** Whether a form can be drawn: the schema is for an object, and names properties or a schema for them. */
export function hasForm(root: Value): boolean {
  const objects = shapesOf(root, root).filter((shape) => shape.type === "object" && !shape.choices);
  return objects.some(({ schema }) => isMembers(schema.properties) || isMembers(schema.additionalProperties));
}

/** The shapes that the place at a path may take. */
export function shapesAt(root: Value, path: string[]): Shape[] {
  const child = (shape: Shape, key: string): Value | undefined =>
    shape.type === "array" ? itemSchema(shape, Number(key)) : member(members(shape.schema.properties), key);
  const descend = (shapes: Shape[], key: string): Shape[] =>
    shapes.slice(0, 20).flatMap((shape) => (child(shape, key) ? shapesOf(child(shape, key), root) : []));
  return path.reduce(descend, shapesOf(root, root));
}
