import { Link2, Pencil, RotateCw, SearchX, Wrench } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import { useReply } from "../api/queries";
import { messageOf, send } from "../api/service";
import type { Call } from "../api/types";
import { caller, host, pretty, time } from "../format";
import { useDraft } from "../input/draft";
import { InputPane, useInputTabs } from "../input/InputPane";
import { Button, IconButton } from "../parts/Button";
import { InputAndResult } from "../parts/Layout";
import { Badge, Empty } from "../parts/Notice";
import { copyLink } from "../state/toasts";
import { select, selectTool } from "../state/workbench";
import { CallInput } from "./CallInput";
import { ResultPane } from "./ResultPane";
import { RunButton, useRunner, type Start } from "./runner";

export function CallView({ id }: { id: number }): ReactNode {
  const { data: call, error } = useReply("Show", { id });
  if (error) return <Empty icon={SearchX} title={messageOf(error)} />;
  return call && <Logged call={call} />;
}

function Logged({ call }: { call: Call }): ReactNode {
  const { id, origin, tool, replayOf } = call;
  const [editing, setEditing] = useState(false);
  const replay: Start = (request, options) => send("Replay", { id, ...request }, options);
  const runner = useRunner(`replay ${call.uid}`, null, replay);
  // A replay from an earlier visit does not take the logged call's place.
  const [earlier] = useState(runner.id);
  const replayed = runner.id !== earlier;

  return (
    <div className="pane">
      <header className="view-head">
        <div className="row">
          <span className="muted nowrap">Call #{id}</span>
          <h1 className="mono clip">{tool}</h1>
          {call.imported && <Badge>imported</Badge>}
          {replayOf !== null && (
            <Button look="link" onClick={() => select({ kind: "call", id: replayOf })}>
              Replay of #{replayOf}
            </Button>
          )}
          <span className="grow" />
          <IconButton icon={Wrench} label="Go to the tool" onClick={() => selectTool({ origin, name: tool })} />
          <IconButton
            icon={Link2}
            label="Copy link"
            data-command="link"
            onClick={() => copyLink({ origin, call: call.uid })}
          />
        </div>
        <p className="muted clip" title={call.url}>
          {time(call.startedAt)} · by {caller(call.caller)}
          {call.caller.name && ` (${call.caller.kind})`} · {host(call.url || origin)}
        </p>
      </header>
      {editing ? (
        <EditAndRun call={call} replay={replay} replayed={replayed} />
      ) : (
        <InputAndResult>
          <CallInput input={call.input} definition={call.definition} original={call.decision?.originalInput}>
            <Button icon={Pencil} onClick={() => setEditing(true)}>
              Edit and run
            </Button>
            <RunButton runner={runner} label="Replay" icon={RotateCw} />
          </CallInput>
          <ResultPane runner={runner} logged={replayed ? undefined : call} />
        </InputAndResult>
      )}
    </div>
  );
}

type EditProps = { call: Call; replay: Start; replayed: boolean };

function EditAndRun({ call, replay, replayed }: EditProps): ReactNode {
  const definition = call.definition ?? { name: call.tool, inputSchema: null, outputSchema: null };
  const logged = useMemo(() => pretty(call.input), [call.input]);
  const draft = useDraft(`call ${call.uid}`, definition.inputSchema, logged);
  const runner = useRunner(`replay ${call.uid}`, draft.input, replay);
  const tabs = useInputTabs();
  return (
    <InputAndResult>
      <InputPane origin={call.origin} definition={definition} draft={draft} tabs={tabs}>
        <RunButton runner={runner} label="Run" />
      </InputPane>
      <ResultPane runner={runner} logged={replayed ? undefined : call} />
    </InputAndResult>
  );
}
