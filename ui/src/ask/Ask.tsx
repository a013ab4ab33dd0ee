import { useMutation } from "@tanstack/react-query";
import { Hand } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useRef, useState, type ReactNode } from "react";
import { send } from "../api/service";
import type { Answer, Call, Remember } from "../api/types";
import { pretty } from "../format";
import { useDraft } from "../input/draft";
import { DraftState } from "../input/DraftEditor";
import { Button } from "../parts/Button";
import { Segments, Tabs } from "../parts/Choice";
import { firstClick } from "../parts/clicks";
import { Modal } from "../parts/Dialog";
import { Editor } from "../parts/Editor";
import { Failure } from "../parts/Notice";
import { AskedInput, InputWarnings } from "./AskedInput";
import { Facts } from "./Facts";
import { Revealed } from "./hidden";
import { RuleEffect } from "./RuleEffect";
import { Countdown, Ended } from "./Timing";
import { useArmed } from "./useArmed";

const EXTEND_EVERY_MS = 2000;

type Mode = "run" | "result" | "error";

type Props = {
  call: Call;
  /** All that are waiting. The call is not among them once it has ended. */
  asks: Call[];
  /** Says whether to go on showing the call after it has ended. */
  keep: (keeps: boolean) => void;
};

export function Ask({ call, asks, keep }: Props): ReactNode {
  const { id, origin, caller, definition } = call;
  const armed = useArmed();
  const [mode, setMode] = useState<Mode>("run");
  const [scope, setScope] = useState<Remember | "call">("call");
  const [reply, setReply] = useState("");
  const original = useMemo(() => pretty(call.input), [call.input]);
  const draft = useDraft(`ask ${call.uid}`, definition?.inputSchema ?? null, original);
  const sending = useMutation({
    mutationFn: (answer: Answer | "denyAll") =>
      answer === "denyAll" ? send("DenyAll", {}) : send("AnswerAsk", { id, answer }),
    onSuccess: () => keep(false),
  });

  const ended = !asks.includes(call) && !sending.isPending && !sending.isSuccess;
  const edited = draft.text !== original;
  const extendedAt = useRef(0);
  const onTyped = useEffectEvent(() => {
    if (ended || (!edited && reply === "") || Date.now() - extendedAt.current < EXTEND_EVERY_MS) return;
    extendedAt.current = Date.now();
    keep(true);
    // If it has just ended, the next list of asks says so.
    send("ExtendAsk", { id }).catch(() => {});
  });
  useEffect(() => onTyped(), [draft.text, reply]);

  const isScript = definition?.kind !== "form";
  const remember = scope === "call" || mode !== "run" ? null : scope;
  const deny = (answer: Answer | "denyAll"): void => (armed.deny ? sending.mutate(answer) : undefined);
  const ready = armed.approve && (mode !== "run" || !edited || draft.input !== undefined);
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
      onCancel={() => (ended ? keep(false) : deny({ kind: "deny", remember: null }))}
    >
      <header className="row">
        <span className="ask-icon">
          <Hand />
        </span>
        <div className="grow">
          <h2 className="clip">
            {caller.kind === "agent" ? <Revealed text={`The agent ${caller.name ?? ""}`} /> : "Another caller"}
            {ended ? " wanted" : " wants"} to run a tool
          </h2>
          {!ended && call.answerBy && <Countdown until={call.answerBy} />}
        </div>
        {!ended && asks.length > 1 && (
          <Button aria-disabled={!armed.deny} onClick={firstClick(() => deny("denyAll"))}>
            Deny all {asks.length}
          </Button>
        )}
      </header>
      <Facts call={call} />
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
        {mode === "run" ? (
          <AskedInput call={call} draft={draft} />
        ) : (
          <Editor key={mode} label={`Your ${mode}`} text={reply} onChange={setReply} plain={mode === "error"} />
        )}
      </div>
      {ended ? (
        <Ended id={id} />
      ) : mode === "run" ? (
        <>
          <DraftState draft={draft} />
          <InputWarnings call={call} text={draft.text} />
        </>
      ) : (
        <p className="draft-state">
          The tool does not run. The caller gets this {mode === "result" ? "JSON or text" : "message"} instead.
        </p>
      )}
      {!ended && remember && <RuleEffect id={id} remember={remember} asks={asks} />}
      {!ended && <Failure error={sending.error} />}
      {ended ? (
        // It is not where Deny or the approval was, so a click that was meant for those does not close it.
        <footer className="ended">
          <Button onClick={() => keep(false)}>{asks.length > 0 ? "Show the next call" : "Close"}</Button>
        </footer>
      ) : (
        <footer>
          {mode === "run" && origin !== "null" && (
            <Segments<Remember | "call">
              label="What the answer applies to"
              value={scope}
              onChange={setScope}
              options={[
                { value: "call", label: "Once" },
                { value: "tool", label: "Always, this tool" },
                { value: "origin", label: "Always, this origin" },
              ]}
            />
          )}
          <span className="grow" />
          <Button aria-disabled={!armed.deny} onClick={firstClick(() => deny({ kind: "deny", remember }))}>
            {remember ? "Always deny" : "Deny"}
          </Button>
          <Button
            look="primary"
            data-guarded
            aria-disabled={!ready}
            onClick={firstClick(() => ready && sending.mutate(approval))}
          >
            {label}
          </Button>
        </footer>
      )}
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
