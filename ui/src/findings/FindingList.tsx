import { EyeOff } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Finding } from "../api/types";
import { count } from "../format";
import { Button, IconButton } from "../parts/Button";
import { ToneIcon } from "../parts/Notice";
import { selectTool } from "../state/workbench";
import { gravestFirst, switchRule } from "./findings";
import "./findings.css";

const AT_ONCE = 100;

export function FindingList({ findings, named }: { findings: Finding[]; named?: boolean }): ReactNode {
  const [limit, setLimit] = useState(AT_ONCE);
  const byTool = Map.groupBy(gravestFirst(findings).slice(0, limit), ({ frame, tool }) => `${frame} ${tool}`);
  return (
    <ul className="card">
      {[...byTool].map(([key, findings]) => (
        <li key={key} className="findings">
          {named && <Subject finding={findings[0]!} />}
          <ul className="stack grow">
            {findings.map((finding, index) => (
              <Entry key={index} finding={finding}>
                <IconButton
                  icon={EyeOff}
                  label={`Switch off ${finding.rule}`}
                  onClick={() => switchRule(finding.rule, false)}
                />
              </Entry>
            ))}
          </ul>
        </li>
      ))}
      {findings.length > limit && (
        <li>
          <Button look="link" onClick={() => setLimit(limit * 3)}>
            Show more of {count(findings.length, "finding")}
          </Button>
        </li>
      )}
    </ul>
  );
}

function Subject({ finding: { tool, origin, page, frame } }: { finding: Finding }): ReactNode {
  if (!tool || !origin) return <span className="muted">The page</span>;
  const address = { origin, name: tool, page: page ?? undefined, frame: frame ?? undefined };
  return (
    <Button look="link" title={tool} onClick={() => selectTool(address)}>
      <code className="subject clip">{tool}</code>
    </Button>
  );
}

type EntryProps = { finding: Finding; children: ReactNode };

export function Entry({ finding: { severity, rule, place, message, fix }, children }: EntryProps): ReactNode {
  return (
    <li className="entry">
      <ToneIcon tone={severity} />
      <div className="grow">
        <p>{message}</p>
        <p className="muted">{fix}</p>
        <p className="mono faint">{place ? `${rule} at ${place}` : rule}</p>
      </div>
      {children}
    </li>
  );
}
