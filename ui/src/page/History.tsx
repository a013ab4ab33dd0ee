import type { ReactNode } from "react";
import type { ToolChange } from "../api/types";
import { time } from "../format";

const TONES = { came: "ok", changed: "warning", went: "" };

export function History({ changes, named }: { changes: ToolChange[]; named?: boolean }): ReactNode {
  return (
    <ol>
      {changes.map(({ at, tool, change }, index) => (
        <li key={index} className="row">
          <time className="muted nowrap">{time(at)}</time>
          {named && <code className="clip">{tool}</code>}
          <span className={`toned ${TONES[change]}`}>{change}</span>
        </li>
      ))}
    </ol>
  );
}
