import type { ReactNode } from "react";
import type { Definition } from "../api/types";
import { Badge, type Tone } from "../parts/Notice";

const KNOWN = new Map<string, [string, Tone]>([
  ["readOnlyHint", ["read-only", "ok"]],
  ["consequentialHint", ["consequential", "warning"]],
  ["destructiveHint", ["destructive", "warning"]],
  ["untrustedContentHint", ["untrusted content", "warning"]],
  ["debugging", ["for debugging", "info"]],
  ["autosubmit", ["submits itself", "info"]],
]);
const MOST = 5;

/** What a tool claims about itself. */
export function Hints({ definition, polyfilled }: { definition: Definition; polyfilled?: boolean }): ReactNode {
  const claims = Object.entries(definition.annotations).filter(([, value]) => value !== false);
  return (
    <span className="hints">
      {definition.kind === "form" && <Badge>form</Badge>}
      {polyfilled && <Badge title="The page brings its own modelContext">polyfilled</Badge>}
      {claims.slice(0, MOST).map(([name, value]) => {
        const [label, tone] = (value === true && KNOWN.get(name)) || [name];
        return (
          <Badge key={name} tone={tone} title={`The page says ${name}: ${JSON.stringify(value)}`}>
            {label}
          </Badge>
        );
      })}
    </span>
  );
}
