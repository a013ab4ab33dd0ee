import { ArrowDown } from "lucide-react";
import { memo, useEffect, useMemo, useState, type ComponentProps, type ReactNode } from "react";
import type { Ending, Message, Transcript } from "../api/types";
import { count } from "../format";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { Prose } from "./Prose";
import { SentDialog, SentMessage } from "./SentDialog";
import { Step } from "./Step";
import { entriesOf } from "./transcript";
import { useFollow } from "./useFollow";
import "./transcript.css";

const ENTRIES_AT_ONCE = 60;

type Props = {
  transcript: Transcript;
  /** It is a chat: its calls are rows of the log, and it opens at its end and follows that. */
  isChat?: boolean;
  /** The buttons of the notice that says how it ended. */
  actions?: ReactNode;
  /** Shown at the end. */
  children?: ReactNode;
};

export function TranscriptView({ transcript, isChat = false, actions, children }: Props): ReactNode {
  const entries = useMemo(() => entriesOf(transcript), [transcript]);
  const recent = isChat ? Math.max(0, entries.length - ENTRIES_AT_ONCE) : 0;
  const [first, setFirst] = useState(recent);
  const [sent, showSent] = useState<number | null>(null);
  const { ref, isAway, resume } = useFollow(isChat);

  // A new turn is the user's doing, so it is brought into view. Old entries then go, which keeps a long chat quick.
  const isRunning = transcript.ending === null;
  const [wasRunning, setWasRunning] = useState(isRunning);
  if (isRunning !== wasRunning) {
    setWasRunning(isRunning);
    if (isRunning) setFirst(recent);
  }
  useEffect(() => {
    if (isChat && isRunning) resume();
  }, [isChat, isRunning, resume]);

  return (
    <div className="transcript">
      <div ref={ref} className="scroll" role="log" aria-label="Transcript" aria-busy={isRunning} tabIndex={0}>
        <div className="entries">
          {first > 0 && (
            <Button look="link" onClick={() => setFirst(Math.max(0, first - ENTRIES_AT_ONCE))}>
              Show more of {count(first, "earlier message")}
            </Button>
          )}
          {entries.slice(first).map(({ key, ...entry }) =>
            "message" in entry ? (
              <Given key={key} message={entry.message} />
            ) : (
              <KeptStep key={key} {...entry} transcript={transcript} logged={isChat} onShowSent={showSent} />
            ),
          )}
          {transcript.ending && <End ending={transcript.ending} actions={actions} />}
          {children}
        </div>
      </div>
      {isAway && (
        <Button icon={ArrowDown} onClick={resume}>
          To the end
        </Button>
      )}
      {sent !== null && <SentDialog transcript={transcript} index={sent} onChange={showSent} />}
    </div>
  );
}

/** Only the last step can change. */
const KeptStep = memo(
  Step,
  ({ transcript, index, step }: ComponentProps<typeof Step>, next) =>
    step === next.step && index < transcript.steps.length - 1,
);

const Given = memo(function Given({ message }: { message: Message }): ReactNode {
  return message.role === "user" ? (
    <div className="prompt">
      <Prose text={message.text} />
    </div>
  ) : (
    <ul className="card">
      <SentMessage message={message} />
    </ul>
  );
});

function End({ ending, actions }: { ending: Ending; actions: ReactNode }): ReactNode {
  switch (ending.kind) {
    case "answered":
      return null;
    case "stopped":
      return (
        <Notice tone="info" action={actions}>
          Stopped.
        </Notice>
      );
    case "stepLimit":
      return (
        <Notice tone="warning" action={actions}>
          The model reached the step limit, and was still calling tools.
        </Notice>
      );
    default:
      return (
        <Notice tone="error" action={actions}>
          <p className="prose">{ending.error.message}</p>
        </Notice>
      );
  }
}
