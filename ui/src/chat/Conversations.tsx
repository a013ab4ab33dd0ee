import type { UseQueryResult } from "@tanstack/react-query";
import { SquarePen, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { ConversationSummary } from "../api/types";
import { host, number, time } from "../format";
import { Button, IconButton, Spinner } from "../parts/Button";
import { Failure } from "../parts/Notice";
import { show, startChat, useChat } from "./chats";

const AT_ONCE = 100;

type Props = {
  list: UseQueryResult<ConversationSummary[]>;
  shown: string;
  /** In a narrow window, it covers the conversation while it is open. */
  isOpen: boolean;
  onClose: () => void;
};

export function Conversations({ list: { data = [], error }, shown, isOpen, onClose }: Props): ReactNode {
  const [limit, setLimit] = useState(AT_ONCE);
  return (
    <aside className="conversations" aria-label="Conversations" data-open={isOpen}>
      <div className="bar">
        <h2 className="bar-title grow">Conversations</h2>
        <IconButton icon={SquarePen} label="New conversation" onClick={() => (startChat(), onClose())} />
        <span className="when-narrow">
          <IconButton icon={X} label="Close the list" onClick={onClose} />
        </span>
      </div>
      <div className="scroll">
        <Failure error={error} />
        {data.length === 0 && !error && <p className="faint">None yet. They are kept until you delete them.</p>}
        {data.slice(0, limit).map((it) => (
          <Line key={it.id} summary={it} isShown={it.id === shown} onClick={() => (show(it.id), onClose())} />
        ))}
        {data.length > limit && (
          <Button look="link" onClick={() => setLimit(limit * 3)}>
            Show more of {number(data.length)}
          </Button>
        )}
      </div>
    </aside>
  );
}

type LineProps = { summary: ConversationSummary; isShown: boolean; onClick: () => void };

function Line({ summary: { id, title, page, updatedAt }, isShown, onClick }: LineProps): ReactNode {
  const isRunning = useChat(id, (chat) => chat.stop !== undefined);
  return (
    <button type="button" className="conversation" aria-current={isShown} title={title} onClick={onClick}>
      <span className="row">
        <span className="clip grow">{title}</span>
        {isRunning && <Spinner />}
      </span>
      <span className="row small faint">
        <span className="clip grow">{page.title || host(page.origin)}</span>
        <time className="nowrap">{time(updatedAt)}</time>
      </span>
    </button>
  );
}
