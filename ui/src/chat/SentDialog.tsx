import { ChevronLeft, ChevronRight, Copy, X } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import type { Message, Prompt, Transcript } from "../api/types";
import { Revealed } from "../ask/hidden";
import { Raw } from "../call/Output";
import { count, pretty } from "../format";
import { Button, IconButton } from "../parts/Button";
import { Counted, Tabs } from "../parts/Choice";
import { Modal } from "../parts/Dialog";
import { copy } from "../state/toasts";
import { OfferedTools } from "./OfferedTools";
import { promptOf, tokens } from "./transcript";

const MESSAGES_AT_ONCE = 40;

type Tab = "messages" | "tools" | "json";
type Props = { transcript: Transcript; index: number; onChange: (index: number | null) => void };

export function SentDialog({ transcript, index, onChange }: Props): ReactNode {
  const { steps, offers, messages } = transcript;
  const { offer, sent, usage } = steps[index]!;
  const { model, tools, leftOut } = offers[offer]!;
  const prompt = useMemo(() => promptOf({ offers, messages }, { offer, sent }), [offers, messages, offer, sent]);
  const [tab, setTab] = useState<Tab>(leftOut.length > 0 ? "tools" : "messages");
  return (
    <Modal label="What was sent" className="sheet-dialog" onCancel={() => onChange(null)}>
      <header className="row">
        <h2 className="nowrap">What was sent</h2>
        <span className="muted clip grow">{[model, tokens([usage])].filter(Boolean).join(" · ")}</span>
        <IconButton icon={ChevronLeft} label="Earlier step" disabled={index === 0} onClick={() => onChange(index - 1)} />
        <span className="muted nowrap">
          Step {index + 1} of {steps.length}
        </span>
        <IconButton
          icon={ChevronRight}
          label="Later step"
          disabled={index === steps.length - 1}
          onClick={() => onChange(index + 1)}
        />
        <IconButton icon={X} label="Close" onClick={() => onChange(null)} />
      </header>
      <div className="bar">
        <Tabs<Tab>
          label="Views of the request"
          value={tab}
          onChange={setTab}
          options={[
            { value: "messages", label: <Counted count={sent}>Messages</Counted> },
            { value: "tools", label: <Counted count={tools.length}>Tools</Counted> },
            { value: "json", label: "JSON" },
          ]}
        />
        <span className="grow" />
        <IconButton icon={Copy} label="Copy as JSON" onClick={() => copy("the request", pretty(prompt))} />
      </div>
      {tab === "json" ? (
        <Raw value={prompt} />
      ) : (
        <div key={tab} className="scroll padded">
          {tab === "tools" ? <OfferedTools tools={tools} leftOut={leftOut} /> : <Messages prompt={prompt} />}
        </div>
      )}
    </Modal>
  );
}

function Messages({ prompt: { system, messages } }: { prompt: Prompt }): ReactNode {
  const [limit, setLimit] = useState(MESSAGES_AT_ONCE);
  const first = Math.max(0, messages.length - limit);
  return (
    <ul className="card">
      {system && <Said role="system" text={system} />}
      {first > 0 && (
        <li>
          <Button look="link" onClick={() => setLimit(limit * 3)}>
            Show more of {count(first, "earlier message")}
          </Button>
        </li>
      )}
      {messages.slice(first).map((message, index) => (
        <SentMessage key={first + index} message={message} />
      ))}
    </ul>
  );
}

export function SentMessage({ message }: { message: Message }): ReactNode {
  const calls = message.role === "assistant" ? message.calls : [];
  const lines = calls.map((call) => `${call.name}(${JSON.stringify(call.arguments)})`);
  const text = [message.text, ...lines].filter(Boolean).join("\n");
  return <Said role={message.role} name={message.role === "tool" ? message.name : undefined} text={text} />;
}

function Said({ role, name, text }: { role: string; name?: string; text: string }): ReactNode {
  return (
    <li className="said">
      <p>
        <span className="caption">{role}</span> {name && <code className="faint">{name}</code>}
      </p>
      <pre>
        <Revealed text={text} />
      </pre>
    </li>
  );
}
