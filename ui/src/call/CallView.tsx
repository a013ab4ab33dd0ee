import { Link2, Pencil, RotateCw, SearchX, Wrench } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import { useReply } from "../api/queries";
import { messageOf, send } from "../api/service";
import type { Call } from "../api/types";
import { caller, host, pretty, time } from "../format";
import { useDraft } from "../input/draft";
import { InputPane, useInputTabs } from "../input/InputPane";
import { Button, IconButton } from "../parts/Button";
import { Tabs } from "../parts/Choice";
import { JsonTree } from "../parts/JsonTree";
import { InputAndResult, Part } from "../parts/Layout";
import { Badge, Empty } from "../parts/Notice";
import { copyLink } from "../state/toasts";
import { select, selectTool } from "../state/workbench";
import { ResultPane } from "./ResultPane";
import { RunButton, useRunner, type Runner, type Start } from "./runner";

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
          <LoggedInput call={call} runner={runner} onEdit={() => setEditing(true)} />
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

function LoggedInput({ call, runner, onEdit }: { call: Call; runner: Runner; onEdit: () => void }): ReactNode {
  const [tab, setTab] = useState<"input" | "definition">("input");
  const original = call.decision?.originalInput ?? null;
  return (
    <section className="pane" aria-label="Input">
      <div className="bar">
        <Tabs
          label="Views of the call"
          value={tab}
          onChange={setTab}
          options={[
            { value: "input", label: "Input" },
            call.definition !== null && { value: "definition", label: "Definition at the time" },
          ]}
        />
      </div>
      <div className="scroll padded stack loose">
        <JsonTree key={tab} value={tab === "input" ? call.input : call.definition} />
        {tab === "input" && original !== null && (
          <Part title="Before it was edited">
            <JsonTree value={original} />
          </Part>
        )}
      </div>
      <footer className="run-bar">
        <span className="grow" />
        <Button icon={Pencil} onClick={onEdit}>
          Edit and run
        </Button>
        <RunButton runner={runner} label="Replay" icon={RotateCw} />
      </footer>
    </section>
  );
}
