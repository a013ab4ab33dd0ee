import { use, useMemo, useState, type ReactNode } from "react";
import type { Variant } from "../api/types";
import { FormContext } from "./form";
import { blank, fit, labelOf, plainVariant, shows, variantsAt } from "./variants";
import { isMembers, typeOf, type Value } from "./value";

/** A value of the input, with the place in the outline that describes it. */
export type Slot = { pointer: string; place: number | null; value: Value | undefined };

/** The variant to draw a value with, and for a union the list to choose another from. */
export function useVariant({ pointer, place, value }: Slot, name: string, needsValue: boolean): [Variant, ReactNode] {
  const { outline, set } = use(FormContext);
  const [chosen, choose] = useState<number | null>(null);
  // Any field can be null through its menu, so that needs no entry in the list.
  const offered = useMemo(
    () => variantsAt(outline, place).filter(({ type }) => (pointer ? type !== "null" : type === "object")),
    [place, outline, pointer],
  );
  if (value === undefined || value === null) return withPicker(offered[chosen ?? 0] ?? plainVariant("null", outline));

  const fits = offered.map((variant) =>
    offered.length > 1 ? fit(variant, value, outline) : shows(variant, value) ? 0 : -Infinity,
  );
  const best = Math.max(...fits);
  if (best === -Infinity) return withPicker(plainVariant(typeOf(value), outline));
  const keeps = chosen !== null && (isMembers(value) ? fits[chosen] === best : fits[chosen]! >= 0);
  return withPicker(offered[keeps ? chosen : fits.indexOf(best)]!);

  function pick(index: number): void {
    const variant = offered[index]!;
    const start = needsValue || variant.type === "object" ? blank(variant, outline) : undefined;
    const shared = ([key]: [string, Value]): boolean => variant.properties.some(({ name }) => name === key);
    const kept = isMembers(value) ? Object.fromEntries(Object.entries(value).filter(shared)) : {};
    choose(index);
    set(pointer, isMembers(start) ? { ...kept, ...start } : start);
  }

  function withPicker(variant: Variant): [Variant, ReactNode] {
    const index = offered.indexOf(variant);
    // The choice is remembered. Otherwise a half-typed number such as `-` would switch the field to a string.
    if (index >= 0 && index !== chosen) choose(index);
    const picker = offered.length > (index < 0 ? 0 : 1) && (
      <select className="variant" aria-label={`Kind of ${name}`} value={index} onChange={(e) => pick(+e.target.value)}>
        {index < 0 && <option value={index}>{variant.type}, not in the schema</option>}
        {offered.map((variant, index) => (
          <option key={index} value={index}>
            {labelOf(variant, outline)}
          </option>
        ))}
      </select>
    );
    return [variant, picker];
  }
}
