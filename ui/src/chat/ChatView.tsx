import { useEffect, useState, type ReactNode } from "react";
import { useReply } from "../api/queries";
import { read } from "../api/service";
import type { ConversationSummary } from "../api/types";
import { Boundary } from "../parts/Boundary";
import { Body } from "./Body";
import { change, chatOf, dropChat, NEW, useChat, useChats } from "./chats";
import { Composer } from "./Composer";
import { Conversations } from "./Conversations";
import { Head } from "./Head";
import { useSetup } from "./setup";
import "./chat.css";

export function ChatView(): ReactNode {
  const shown = useChats((state) => state.shown);
  const conversations = useReply("Conversations", {});
  const stored = conversations.data?.find(({ id }) => id === shown);
  const setup = useSetup(shown, stored);
  const [isListing, setListing] = useState(false);
  useStored(shown, stored);
  return (
    <div className="chat">
      <Conversations list={conversations} shown={shown} isOpen={isListing} onClose={() => setListing(false)} />
      <section className="pane" aria-label="Conversation">
        <Head id={shown} stored={stored} setup={setup} onList={() => setListing(!isListing)} />
        <Boundary key={shown}>
          <Body id={shown} setup={setup} />
        </Boundary>
        <Composer id={shown} setup={setup} />
      </section>
    </div>
  );
}

/** Reads a conversation when it is shown, and again when another client has changed or deleted it. */
function useStored(id: string, stored?: ConversationSummary): void {
  const isIdle = useChat(id, ({ stop, error }) => !stop && !error);
  const revision = stored?.revision;
  useEffect(() => {
    const held = chatOf(id).conversation;
    if (id === NEW || !isIdle || (held && revision !== undefined && held.revision >= revision)) return;
    let isWanted = true;
    read("GetConversation", { id }).then(
      (conversation) => isWanted && change(id, { conversation }),
      (error) => isWanted && (error.code === "notFound" ? dropChat(id) : change(id, { error })),
    );
    return () => void (isWanted = false);
  }, [id, isIdle, revision]);
}
