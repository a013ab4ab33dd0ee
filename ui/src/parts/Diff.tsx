import type { ReactNode } from "react";
import type { DiffLine } from "../api/types";
import { count } from "../format";
import "./code.css";

const MARKS = { both: " ", old: "−", new: "+", gap: "⋯" };
const MAX_LINES = 2000;

export function Diff({ lines }: { lines: DiffLine[] }): ReactNode {
  return (
    <div className="diff">
      {lines.slice(0, MAX_LINES).map(({ side, text }, index) => (
        <div key={index} className={side}>
          {MARKS[side]} {text}
        </div>
      ))}
      {lines.length > MAX_LINES && <div className="gap">and {count(lines.length - MAX_LINES, "more line")}</div>}
    </div>
  );
}
