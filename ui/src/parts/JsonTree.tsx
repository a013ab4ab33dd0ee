import { ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { JsonValue } from "../api/types";
import { count, number } from "../format";
import { Button } from "./Button";
import "./code.css";

const ENTRIES_AT_ONCE = 100;
const CHARACTERS_AT_ONCE = 2000;
/** About how many lines are unfolded at first. */
const BUDGET = 300;

export function JsonTree({ value }: { value: JsonValue }): ReactNode {
  return (
    <div className="tree">
      <Node value={value} budget={BUDGET} depth={0} />
    </div>
  );
}

type Props = { name?: ReactNode; value: JsonValue; budget: number; depth: number };

function Node(props: Props): ReactNode {
  const { name, value } = props;
  if (value !== null && typeof value === "object" && Object.keys(value).length > 0) {
    return <Branch {...props} value={value} />;
  }
  return (
    <div className="leaf">
      {name}
      <Scalar value={value} />
    </div>
  );
}

function Branch({ name, value, budget, depth }: Props & { value: object }): ReactNode {
  const entries = Object.entries(value) as [string, JsonValue][];
  const isList = Array.isArray(value);
  const [open, setOpen] = useState(depth === 0 || (depth < 8 && (depth < 2 ? budget >= 1 : entries.length <= budget)));
  const [limit, setLimit] = useState(ENTRIES_AT_ONCE);
  const keys = entries.slice(0, 6).map(([key]) => key.slice(0, 40));
  const outline = open ? count(entries.length, "key") : keys.join(", ") + (entries.length > keys.length ? ", …" : "");
  const children = open && (
    <div className={depth > 0 || isList ? "children" : undefined}>
      {entries.slice(0, limit).map(([key, child]) => (
        <Node
          key={key}
          name={<span className={isList ? "key faint" : "key tok-propertyName"}>{key}</span>}
          value={child}
          budget={budget / Math.min(entries.length, ENTRIES_AT_ONCE)}
          depth={depth + 1}
        />
      ))}
      {entries.length > limit && (
        <Button look="link" onClick={() => setLimit(limit * 3)}>
          Show more of {number(entries.length)}
        </Button>
      )}
    </div>
  );
  if (depth === 0 && !isList) return children;
  return (
    <div>
      <button type="button" className="branch" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight />
        {name}
        <span className="faint clip">{isList ? `[${count(entries.length, "item")}]` : `{${outline}}`}</span>
      </button>
      {children}
    </div>
  );
}

function Scalar({ value }: { value: JsonValue }): ReactNode {
  const [limit, setLimit] = useState(CHARACTERS_AT_ONCE);
  if (typeof value !== "string") {
    return <span className={typeof value === "number" ? "tok-number" : "tok-keyword"}>{JSON.stringify(value)}</span>;
  }
  return (
    <span className="tok-string">
      {JSON.stringify(value.slice(0, limit))}
      {value.length > limit && (
        <Button look="link" onClick={() => setLimit(limit * 10)}>
          … show more of {count(value.length, "character")}
        </Button>
      )}
    </span>
  );
}
