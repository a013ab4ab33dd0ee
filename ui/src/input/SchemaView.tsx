import { useState, type ReactNode } from "react";
import type { Outline, Property, Variant } from "../api/types";
import { Button } from "../parts/Button";
import { boundsOf, itemPlace, labelOf, variantsAt } from "./variants";

/** Deeper levels open on a click, which is what ends a recursive schema. */
const OPEN_DEPTH = 3;

export function SchemaView({ outline }: { outline: Outline }): ReactNode {
  const [first, other] = variantsAt(outline, outline.root);
  if (first?.properties.length && !other) return <Inside variant={first} outline={outline} depth={0} />;
  return <Entry name="" place={outline.root} required={false} outline={outline} depth={0} />;
}

type Within = { outline: Outline; depth: number };

function partsOf(variant: Variant): Property[] {
  const place = itemPlace(variant, 0);
  return place === null ? variant.properties : [{ name: "each item", place, required: false }];
}

function Inside({ variant, outline, depth }: Within & { variant: Variant }): ReactNode {
  return partsOf(variant).map((part) => <Entry key={part.name} {...part} outline={outline} depth={depth} />);
}

function Entry({ name, place, required, outline, depth }: Property & Within): ReactNode {
  const [open, setOpen] = useState(depth < OPEN_DEPTH);
  const variants = variantsAt(outline, place);
  const [description, fallback] = [variants[0]?.description, variants[0]?.details.default];
  const types = new Set(variants.map(({ type }) => type));
  const facts = [types.size > 5 ? "any" : [...types].join(" | "), ...new Set(variants.flatMap(boundsOf))];
  if (fallback !== undefined) facts.push(`default ${JSON.stringify(fallback)}`);
  const choices = variants.flatMap((variant) => variant.choices ?? []);
  const nested = variants.filter((variant) => partsOf(variant).length > 0);
  return (
    <div className="field">
      <div className="field-head wrap">
        {name && <b>{name}</b>}
        {required && <span className="required">required</span>}
        <span className="bounds">{facts.join(" · ")}</span>
      </div>
      {description && <p className="field-help">{description}</p>}
      {choices.length > 0 && (
        <p className="field-help mono tok-string">{choices.map(({ value }) => JSON.stringify(value)).join("  ")}</p>
      )}
      {open
        ? nested.map((variant, index) => (
            <div key={index} className="fields nested">
              {nested.length > 1 && <p className="caption">{`${index ? "Or" : "Either"} ${labelOf(variant, outline)}`}</p>}
              <Inside variant={variant} outline={outline} depth={depth + nested.length} />
            </div>
          ))
        : nested.length > 0 && (
            <Button look="link" onClick={() => setOpen(true)}>
              Show what is inside
            </Button>
          )}
    </div>
  );
}
