import { ChevronRight, CircleSlash, Clock, CornerDownRight, TriangleAlert, type LucideIcon } from "lucide-react";
import { memo, useState, type ReactNode } from "react";
import type { AgentCall, AgentCallState, ToolCall } from "../api/types";
import { Revealed } from "../ask/hidden";
import { asJson } from "../call/Output";
import { Status } from "../call/Status";
import { duration } from "../format";
import { Button } from "../parts/Button";
import { JsonTree } from "../parts/JsonTree";
import { Part } from "../parts/Layout";
import { Badge } from "../parts/Notice";
import { select } from "../state/workbench";

const PREVIEW = 300;

/** For a call that has no status of its own. */
const STATES: Record<Exclude<AgentCallState, "settled">, [LucideIcon, string, string]> = {
  pending: [Clock, "queued", ""],
  unknownTool: [TriangleAlert, "no such tool", "error"],
  malformed: [TriangleAlert, "malformed", "error"],
  unmade: [TriangleAlert, "not made", "warning"],
  stopped: [CircleSlash, "stopped", ""],
};

type Props = {
  made: AgentCall;
  /** As the model wrote it. */
  asked?: ToolCall;
  /** What the model was told. */
  result?: string;
  /** Whether it has a row in the log. */
  logged: boolean;
};

export const InlineCall = memo(function InlineCall({ made, asked, result, logged }: Props): ReactNode {
  const { tool, input, call } = made;
  const [open, setOpen] = useState(false);
  const edited = call?.decision?.originalInput != null;
  return (
    <li className="inline-call">
      <div className="row">
        <button type="button" className="row grow" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight className="faint" />
          <b className="mono clip">{tool}</b>
          {asked && asked.name !== tool && <span className="mono faint clip">as {asked.name}</span>}
          <span className="mono muted clip grow">{(asked?.malformed ?? JSON.stringify(input)).slice(0, PREVIEW)}</span>
        </button>
        {edited && <Badge tone="warning">edited</Badge>}
        {call?.decision?.verdict === "answeredByUser" && <Badge tone="warning">made up</Badge>}
        <State made={made} />
        {call?.durationMs != null && <span className="duration faint nowrap">{duration(call.durationMs)}</span>}
        {logged && call && (
          <Button look="link" aria-label={`Open call ${call.id}`} onClick={() => select({ kind: "call", id: call.id })}>
            #{call.id}
          </Button>
        )}
      </div>
      {open ? (
        <div className="call-details stack">
          <Part title={edited ? "The model's input" : "Input"}>
            {asked?.malformed === undefined ? <JsonTree value={input} /> : <pre>{asked.malformed}</pre>}
          </Part>
          {edited && (
            <Part title="As you edited it">
              <JsonTree value={call.input} />
            </Part>
          )}
          {result !== undefined && (
            <Part title="What the model was told">
              <Told text={result} />
            </Part>
          )}
        </div>
      ) : (
        result !== undefined && (
          <p className="row faint">
            <CornerDownRight />
            <span className="mono clip">{result.slice(0, PREVIEW)}</span>
          </p>
        )
      )}
    </li>
  );
});

function Told({ text }: { text: string }): ReactNode {
  const value = asJson(text);
  if (value) return <JsonTree value={value} />;
  return (
    <pre>
      <Revealed text={text} />
    </pre>
  );
}

function State({ made: { state, call } }: { made: AgentCall }): ReactNode {
  if (state === "settled" || (state === "pending" && call)) return call && <Status call={call} />;
  const [Icon, label, tone] = STATES[state];
  return (
    <span className={`status toned ${tone}`}>
      <Icon />
      {label}
    </span>
  );
}
