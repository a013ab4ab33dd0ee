import type { ReactNode } from "react";
import type { LeftOutTool, OfferedTool } from "../api/types";
import { Revealed } from "../ask/hidden";
import { JsonTree } from "../parts/JsonTree";
import { ToneIcon } from "../parts/Notice";

export function OfferedTools({ tools, leftOut }: { tools: OfferedTool[]; leftOut: LeftOutTool[] }): ReactNode {
  if (tools.length + leftOut.length === 0) return <p className="muted">The model is offered no tools.</p>;
  return (
    <ul className="card offered" aria-label="Offered tools">
      {leftOut.map(({ tool, reason }, index) => (
        <li key={index} className="entry">
          <ToneIcon tone="warning" />
          <p>
            <code className="subject">{tool}</code>
            <span className="muted">Left out. {reason}</span>
          </p>
        </li>
      ))}
      {tools.map(({ tool, spec }) => (
        <li key={spec.name}>
          <p>
            <code className="subject">{spec.name}</code>
            {spec.name !== tool && <span className="faint">The page calls it {tool}</span>}
          </p>
          <p className="prose muted">
            <Revealed text={spec.description} />
          </p>
          <details>
            <summary className="small">Input schema</summary>
            <JsonTree value={spec.inputSchema} />
          </details>
        </li>
      ))}
    </ul>
  );
}
