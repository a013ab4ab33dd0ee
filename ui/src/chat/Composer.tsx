import { ArrowUp, Square, X } from "lucide-react";
import { useEffect, useLayoutEffect, useRef, type KeyboardEvent, type ReactNode } from "react";
import { messageOf } from "../api/service";
import { count, host } from "../format";
import { useModel } from "../models/useModel";
import { Button, IconButton } from "../parts/Button";
import { firstClick } from "../parts/clicks";
import { Notice } from "../parts/Notice";
import { usePreferences } from "../state/preferences";
import { change, useChat } from "./chats";
import { OfferButton } from "./OfferButton";
import type { Setup } from "./setup";
import { tokens } from "./transcript";

const STEP_LIMITS = [1, 2, 3, 5, 10, 20, 50];
/** WebKit ends a composition before the Enter that confirms it, which then has only this code to show for it. */
const IME_KEY_CODE = 229;

export function Composer({ id, setup }: { id: string; setup: Setup }): ReactNode {
  const draft = useChat(id, (chat) => chat.draft);
  const stop = useChat(id, (chat) => chat.stop);
  const error = useChat(id, (chat) => chat.error);
  const field = useRef<HTMLTextAreaElement>(null);
  const { page, model, send } = setup;
  const canSend = send !== undefined && draft.trim() !== "";
  const submit = (): void => void (canSend && send(draft.trim().toWellFormed()));

  useEffect(() => field.current!.focus(), [id]);
  useEffect(() => stop && field.current!.focus(), [stop]);
  useLayoutEffect(() => {
    const { style } = field.current!;
    style.height = "";
    style.height = `${field.current!.scrollHeight}px`;
  }, [draft]);

  function onKeyDown(event: KeyboardEvent): void {
    const isComposing = event.nativeEvent.isComposing || event.keyCode === IME_KEY_CODE;
    if (event.key !== "Enter" || event.shiftKey || isComposing) return;
    event.preventDefault();
    submit();
  }

  const dismiss = <IconButton icon={X} label="Dismiss the error" onClick={() => change(id, { error: undefined })} />;
  return (
    <footer className="composer">
      {error ? (
        <Notice tone="error" action={dismiss}>
          {messageOf(error)}
        </Notice>
      ) : null}
      <div className="prompt-box">
        <textarea
          ref={field}
          rows={1}
          dir="auto"
          aria-label="Prompt"
          placeholder={!page ? "Choose a page first" : !model ? "Choose a model first" : `Ask ${model.name}`}
          value={draft}
          onChange={(event) => change(id, { draft: event.target.value })}
          onKeyDown={onKeyDown}
        />
        {stop ? (
          <Button key="stop" icon={Square} data-command="cancel" onClick={firstClick(() => stop.abort())}>
            Stop
          </Button>
        ) : (
          <Button look="primary" icon={ArrowUp} data-command="run" disabled={!canSend} onClick={firstClick(submit)}>
            Send
          </Button>
        )}
      </div>
      <div className="row small faint">
        <Destination />
        <Tokens id={id} />
        {page && <OfferButton page={page} setup={setup} />}
        <StepLimit />
      </div>
    </footer>
  );
}

function Destination(): ReactNode {
  const { choice, destination } = useModel();
  const text = choice ? destination && `Goes to ${host(destination.address)}` : "Nothing is sent until you choose a model";
  return (
    <span className="clip grow" title={destination?.address}>
      {text}
    </span>
  );
}

function Tokens({ id }: { id: string }): ReactNode {
  const text = useChat(id, (chat) => tokens(chat.conversation?.transcript.steps.map((step) => step.usage) ?? []));
  return (
    <span className="nowrap" aria-label="Tokens of this conversation">
      {text}
    </span>
  );
}

function StepLimit(): ReactNode {
  const limit = usePreferences((preferences) => preferences.maxSteps);
  return (
    <select
      aria-label="Step limit"
      title="The most requests to the model for one prompt"
      value={limit}
      onChange={(event) => usePreferences.setState({ maxSteps: Number(event.target.value) })}
    >
      {STEP_LIMITS.map((steps) => (
        <option key={steps} value={steps}>
          Up to {count(steps, "step")}
        </option>
      ))}
    </select>
  );
}
