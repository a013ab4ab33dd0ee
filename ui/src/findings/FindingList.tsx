import { EyeOff } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Finding } from "../api/types";
import { count } from "../format";
import { Button, IconButton } from "../parts/Button";
import { ToneIcon } from "../parts/Notice";
import { selectTool } from "../state/workbench";
import { SEVERITIES, switchRule } from "./findings";

const AT_ONCE = 100;

export function FindingList({ findings, named }: { findings: Finding[]; named?: boolean }): ReactNode {
  const [limit, setLimit] = useState(AT_ONCE);
  const sorted = SEVERITIES.flatMap((severity) => findings.filter((finding) => finding.severity === severity));
  return (
    <ul className="card">
      {sorted.slice(0, limit).map(({ severity, rule, tool, origin, page, frame, place, message, fix }, index) => (
        <li key={index} className="entry">
          <ToneIcon tone={severity} />
          <div className="grow">
            <p>
              {named && tool && origin && (
                <Button
                  look="link"
                  onClick={() => selectTool({ origin, name: tool, page: page ?? undefined, frame: frame ?? undefined })}
                >
                  <code className="subject">{tool}</code>
                </Button>
              )}
              {message}
            </p>
            <p className="muted">{fix}</p>
            <p className="mono faint">{place ? `${rule} at ${place}` : rule}</p>
          </div>
          <IconButton icon={EyeOff} label={`Switch off ${rule}`} onClick={() => switchRule(rule, false)} />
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
