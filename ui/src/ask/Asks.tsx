import { useMutation } from "@tanstack/react-query";
import { Hand } from "lucide-react";
import { useEffect, useMemo, useState, type ReactNode } from "react";
import { comeForward } from "../api/desktop";
import { useReply } from "../api/queries";
import { send } from "../api/service";
import { ASK_SECONDS, type Answer, type Call, type Remember } from "../api/types";
import { pretty } from "../format";
import { useDraft } from "../input/draft";
import { DraftEditor, DraftState } from "../input/DraftEditor";
import { Button } from "../parts/Button";
import { Segments, Tabs } from "../parts/Choice";
import { Modal } from "../parts/Dialog";
import { Editor } from "../parts/Editor";
import { Failure } from "../parts/Notice";
import { attempt } from "../state/toasts";
import { Hints } from "../tool/Hints";
import { useArmed } from "./useArmed";
import "./ask.css";

export function Asks(): ReactNode {
  const asks = useReply("Asks", {}).data ?? [];
  const [first] = asks;
  const waiting = first !== undefined;
  useEffect(() => {
    if (waiting) attempt(comeForward());
  }, [waiting]);
  return first && <Ask key={first.uid} call={first} total={asks.length} />;
}

type Mode = "run" | "result" | "error";

function Ask({ call, total }: { call: Call; total: number }): ReactNode {
  const { id, origin, tool, caller, definition } = call;
  const armed = useArmed();
  const [mode, setMode] = useState<Mode>("run");
  const [reach, setReach] = useState<Remember | "call">("call");
  const [reply, setReply] = useState("");
  const original = useMemo(() => pretty(call.input), [call.input]);
  const schema = definition?.inputSchema ?? null;
  const draft = useDraft(`ask ${call.uid}`, schema, original);
  const { mutate: answer, error } = useMutation({ mutationFn: (answer: Answer) => send("AnswerAsk", { id, answer }) });

  const isScript = definition?.kind !== "form";
  const edited = draft.text !== original;
  const remember = reach === "call" || mode !== "run" ? null : reach;
  const deny = (): void => answer({ kind: "deny", remember });
  const ready = armed && (mode !== "run" || !edited || draft.input !== undefined);
  const [label, approval]: [string, Answer] =
    mode === "run"
      ? [
          remember ? `Always allow this ${remember}` : "Allow once",
          { kind: "allow", remember, input: edited ? draft.input! : null },
        ]
      : mode === "result"
        ? ["Send this result", { kind: "result", output: jsonOrText(reply) }]
        : ["Send this error", { kind: "error", message: reply }];

  return (
    <Modal
      label="A call waits for your answer"
      className="ask"
      onCancel={() => answer({ kind: "deny", remember: null })}
    >
      <header className="row">
        <span className="ask-icon">
          <Hand />
        </span>
        <div className="grow">
          <h2 className="clip">
            {caller.kind === "agent" ? `The agent ${caller.name ?? ""}` : "Another caller"} wants to run a tool
          </h2>
          <Countdown since={call.startedAt} />
        </div>
        {total > 1 && <Button onClick={() => attempt(send("DenyAll", {}))}>Deny all {total}</Button>}
      </header>
      <dl className="facts">
        <dt>Origin</dt>
        <dd>{origin === "null" ? `An opaque frame at ${call.url}` : origin}</dd>
        <dt>Tool</dt>
        <dd className="row">
          <b className="mono clip">{tool}</b>
          {definition && <Hints definition={definition} />}
        </dd>
        <dt>Page says</dt>
        <dd className="description">{definition?.description}</dd>
      </dl>
      <div className="boxed">
        <div className="bar">
          <Tabs<Mode>
            label="Ways to answer"
            value={mode}
            onChange={setMode}
            options={[
              { value: "run", label: edited ? "Input, edited" : "Input" },
              isScript && { value: "result", label: "Answer with a result" },
              isScript && { value: "error", label: "Answer with an error" },
            ]}
          />
        </div>
        {mode !== "run" ? (
          <Editor key={mode} label={`Your ${mode}`} text={reply} onChange={setReply} plain={mode === "error"} />
        ) : isScript ? (
          <DraftEditor draft={draft} schema={schema} />
        ) : (
          <Editor label="Input as JSON" text={original} />
        )}
      </div>
      {mode === "run" ? (
        <DraftState draft={draft} />
      ) : (
        <p className="draft-state">
          The tool does not run. The caller gets this {mode === "result" ? "JSON or text" : "message"} instead.
        </p>
      )}
      <Failure error={error} />
      <footer>
        {mode === "run" && origin !== "null" && (
          <Segments<Remember | "call">
            label="What the answer applies to"
            value={reach}
            onChange={setReach}
            options={[
              { value: "call", label: "Once" },
              { value: "tool", label: "Always, this tool" },
              { value: "origin", label: "Always, this origin" },
            ]}
          />
        )}
        <span className="grow" />
        <Button onClick={deny}>{remember ? "Always deny" : "Deny"}</Button>
        <Button look="primary" data-guarded aria-disabled={!ready} onClick={() => ready && answer(approval)}>
          {label}
        </Button>
      </footer>
    </Modal>
  );
}

function jsonOrText(text: string): Call["output"] {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function Countdown({ since }: { since: string }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const left = Math.max(0, Math.round(ASK_SECONDS - (now - Date.parse(since)) / 1000));
  return <p className="muted">Denied in {left} s unless you answer.</p>;
}
