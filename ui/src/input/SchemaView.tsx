import { useState, type ReactNode } from "react";
import { Button } from "../parts/Button";
import { boundsOf, itemSchema, labelOf, propertiesOf, shapesOf, text, type Property, type Shape } from "./shape";
import type { Value } from "./value";

/** Deeper levels open on a click, which is what ends a recursive schema. */
const OPEN_DEPTH = 3;

export function SchemaView({ root }: { root: Value }): ReactNode {
  const shapes = shapesOf(root, root);
  if (shapes.length === 1 && propertiesOf(shapes[0]!).length > 0)
    return <Inside shape={shapes[0]!} root={root} depth={0} />;
  return <Entry name="" schema={root} required={false} root={root} depth={0} />;
}

type Within = { root: Value; depth: number };

function partsOf(shape: Shape): Property[] {
  if (shape.type !== "array") return propertiesOf(shape);
  const schema = itemSchema(shape, 0);
  return schema ? [{ name: "each item", schema, required: false }] : [];
}

function Inside({ shape, root, depth }: Within & { shape: Shape }): ReactNode {
  return partsOf(shape).map((part) => <Entry key={part.name} {...part} root={root} depth={depth} />);
}

function Entry({ name, schema, required, root, depth }: Property & Within): ReactNode {
  const [open, setOpen] = useState(depth < OPEN_DEPTH);
  const shapes = shapesOf(schema, root);
  const { description, default: fallback } = shapes[0]?.schema ?? {};
  const types = new Set(shapes.map(({ type }) => type));
  const facts = [types.size > 5 ? "any" : [...types].join(" | "), ...new Set(shapes.flatMap(boundsOf))];
  if (fallback !== undefined) facts.push(`default ${JSON.stringify(fallback)}`);
  const choices = shapes.flatMap((shape) => shape.choices ?? []);
  const nested = shapes.filter((shape) => partsOf(shape).length > 0);
  return (
    <div className="field">
      <div className="field-head wrap">
        {name && <b>{name}</b>}
        {required && <span className="required">required</span>}
        <span className="bounds">{facts.join(" · ")}</span>
      </div>
      {text(description) && <p className="field-help">{text(description)}</p>}
      {choices.length > 0 && (
        <p className="field-help mono tok-string">{choices.map(({ value }) => JSON.stringify(value)).join("  ")}</p>
      )}
      {open
        ? nested.map((shape, index) => (
            <div key={index} className="fields nested">
              {nested.length > 1 && <p className="caption">{`${index ? "Or" : "Either"} ${labelOf(shape, root)}`}</p>}
              <Inside shape={shape} root={root} depth={depth + nested.length} />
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
