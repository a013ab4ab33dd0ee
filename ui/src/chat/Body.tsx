import { useMutation } from "@tanstack/react-query";
import { Play, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { usePages } from "../api/queries";
import { send } from "../api/service";
import type { Conversation, ConversationPage, Ending, ModelErrorKind } from "../api/types";
import { host } from "../format";
import { chooseModel } from "../models/useModel";
import { Button, Spinner } from "../parts/Button";
import { Failure, Notice } from "../parts/Notice";
import { change, NEW, useChat, type Chat } from "./chats";
import { PageChoices } from "./pages";
import type { Setup } from "./setup";
import { Start } from "./Start";
import { TranscriptView } from "./TranscriptView";

/** Another key, address or model mends these. */
const FAULTS_OF_SETUP: ModelErrorKind[] = ["key", "quota", "unreachable", "wrongServer", "unknownModel", "noTools"];

export function Body({ id, setup }: { id: string; setup: Setup }): ReactNode {
  const { conversation, stop, retry } = useChat(id, (chat) => chat);
  const { page, hasClosed } = setup;
  if (!conversation) return id === NEW ? <Start setup={setup} /> : <div className="fill" />;
  const { transcript } = conversation;
  const actions = transcript.ending && <GoOn ending={transcript.ending} setup={setup} />;
  return (
    <TranscriptView transcript={transcript} isChat actions={actions}>
      {stop && <Waiting conversation={conversation} retry={retry} />}
      {!stop && hasClosed && <Closed id={id} was={conversation.page} />}
      {!stop && page && page.origin !== conversation.page.origin && (
        <Notice tone="warning">
          This conversation was with {host(conversation.page.origin)}. Its next turn gets the tools of{" "}
          {host(page.origin)}.
        </Notice>
      )}
    </TranscriptView>
  );
}

function GoOn({ ending, setup: { send } }: { ending: Ending; setup: Setup }): ReactNode {
  const failed = "error" in ending;
  const needsSetup = ending.kind === "modelFailed" && FAULTS_OF_SETUP.includes(ending.error.kind);
  return (
    <>
      {needsSetup && <Button onClick={chooseModel}>Model…</Button>}
      <Button icon={failed ? RotateCw : Play} disabled={!send} onClick={() => send?.(null)}>
        {failed ? "Retry" : "Continue"}
      </Button>
    </>
  );
}

/** Says what a turn waits for, while nothing else moves. */
function Waiting({ conversation, retry }: { conversation: Conversation; retry: Chat["retry"] }): ReactNode {
  const { steps, calls, ending } = conversation.transcript;
  const step = steps.at(-1);
  const pending = calls.find(({ state }) => state === "pending");
  if (retry) {
    return (
      <Notice tone="warning">
        {retry.error.message} Trying again in {Math.ceil(retry.seconds)} s.
      </Notice>
    );
  }
  if (ending || (pending ? !pending.call?.awaitsPerson : step?.partial)) return null;
  return (
    <p className="row faint" role="status">
      <Spinner />
      {pending ? "The form is filled in. Submit it in the browser." : "Waiting for the model"}
    </p>
  );
}

/** Another tab may be another user's session, so the user chooses it. */
function Closed({ id, was }: { id: string; was: ConversationPage }): ReactNode {
  const alike = usePages().filter(({ origin }) => origin === was.origin);
  const opening = useMutation({
    mutationFn: () => send("Open", { url: was.url }),
    onSuccess: (page) => change(id, { page: page.id }),
  });
  const open = (
    <Button busy={opening.isPending} title={was.url} onClick={() => opening.mutate()}>
      Open it again
    </Button>
  );
  return (
    <div className="stack">
      <Notice tone="warning" action={open}>
        The page of this conversation, {was.title || host(was.url)}, has closed. To go on, choose a page{" "}
        {alike.length > 0 ? "below" : "above"}.
      </Notice>
      <Failure error={opening.error} />
      {alike.length > 0 && <PageChoices id={id} among={alike} />}
    </div>
  );
}
