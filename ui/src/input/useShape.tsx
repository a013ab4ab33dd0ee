import { use, useMemo, useState, type ReactNode } from "react";
import { FormContext } from "./form";
import { blank, fit, labelOf, propertiesOf, shapesOf, shows, type Shape } from "./shape";
import { isMembers, typeOf, type Value } from "./value";

export type Place = { pointer: string; schema: Value | undefined; value: Value | undefined };

/** The shape to draw a place with, and for a union the list to choose another from. */
export function useShape({ pointer, schema, value }: Place, name: string, needsValue: boolean): [Shape, ReactNode] {
  const { root, set } = use(FormContext);
  const [chosen, choose] = useState<number | null>(null);
  // Any field can be null through its menu, so that needs no place in the list.
  const offered = useMemo(
    () => shapesOf(schema, root).filter(({ type }) => (pointer ? type !== "null" : type === "object")),
    [schema, root, pointer],
  );
  if (value === undefined || value === null) return withPicker(offered[chosen ?? 0] ?? { type: "null", schema: {} });

  const fits = offered.map((shape) =>
    offered.length > 1 ? fit(shape, value, root) : shows(shape, value) ? 0 : -Infinity,
  );
  const best = Math.max(...fits);
  if (best === -Infinity) return withPicker({ type: typeOf(value), schema: {} });
  const keeps = chosen !== null && (isMembers(value) ? fits[chosen] === best : fits[chosen]! >= 0);
  return withPicker(offered[keeps ? chosen : fits.indexOf(best)]!);

  function pick(index: number): void {
    const shape = offered[index]!;
    const start = needsValue || shape.type === "object" ? blank(shape, root) : undefined;
    const shared = ([key]: [string, Value]): boolean => propertiesOf(shape).some(({ name }) => name === key);
    const kept = isMembers(value) ? Object.fromEntries(Object.entries(value).filter(shared)) : {};
    choose(index);
    set(pointer, isMembers(start) ? { ...kept, ...start } : start);
  }

  function withPicker(shape: Shape): [Shape, ReactNode] {
    const index = offered.indexOf(shape);
    // The choice is remembered. Otherwise a half-typed number such as `-` would switch the field to a string.
    if (index >= 0 && index !== chosen) choose(index);
    const picker = offered.length > (index < 0 ? 0 : 1) && (
      <select className="variant" aria-label={`Kind of ${name}`} value={index} onChange={(e) => pick(+e.target.value)}>
        {index < 0 && <option value={index}>{shape.type}, not in the schema</option>}
        {offered.map((shape, index) => (
          <option key={index} value={index}>
            {labelOf(shape, root)}
          </option>
        ))}
      </select>
    );
    return [shape, picker];
  }
}
