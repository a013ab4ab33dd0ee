import { Bot } from "lucide-react";
import type { ReactNode } from "react";
import type { AgentCall, AgentStep, Offer, Transcript } from "../api/types";
import { count } from "../format";
import { Button } from "../parts/Button";
import { Badge } from "../parts/Notice";
import { InlineCall } from "./InlineCall";
import { Prose } from "./Prose";
import { tokens } from "./transcript";

type Props = {
  transcript: Transcript;
  index: number;
  step: AgentStep;
  calls: AgentCall[];
  logged: boolean;
  onShowSent: (index: number) => void;
};

/** One request to the model: what it said, and the calls that it made. */
export function Step({ transcript, index, step, calls, logged, onShowSent }: Props): ReactNode {
  const { messages, offers, steps, ending } = transcript;
  const offer = offers[step.offer]!;
  const before = steps[index - 1];
  const reply = step.reply === null ? undefined : messages[step.reply];
  const text = reply?.text ?? step.partial;
  const asked = reply?.role === "assistant" ? reply.calls : [];
  const isOver = ending !== null || index < steps.length - 1;
  const facts = [
    count(offer.tools.length, "tool") + (before ? changes(offers[before.offer]!, offer) : ""),
    tokens([step.usage]),
    step.retries > 0 && count(step.retries + 1, "attempt"),
  ];
  const summary = facts.filter(Boolean).join(" · ");
  return (
    <section className="step" aria-label={`Step ${index + 1}`}>
      <header className="row small faint">
        <Bot />
        <b className="clip">{offer.model}</b>
        <span className="clip grow" title={summary}>
          {summary}
        </span>
        {offer.leftOut.length > 0 && <Badge tone="warning">{offer.leftOut.length} left out</Badge>}
        <Button look="link" onClick={() => onShowSent(index)}>
          What was sent
        </Button>
      </header>
      {text.trim() && <Prose text={text} />}
      {reply && !text.trim() && asked.length === 0 && <p className="faint">The reply was empty.</p>}
      {!reply && isOver && (
        <p className="faint">{text ? "This reply is unfinished, and is not sent back." : "No reply."}</p>
      )}
      {calls.length > 0 && (
        <ul className="card">
          {calls.map((made, place) => (
            <InlineCall
              key={place}
              made={made}
              asked={asked.find(({ id }) => id === made.id)}
              result={made.result === null ? undefined : messages[made.result]?.text}
              logged={logged}
            />
          ))}
        </ul>
      )}
    </section>
  );
}

/** The tools that came and went since the step before. */
function changes(before: Offer, now: Offer): string {
  if (before === now) return "";
  const onlyIn = (offer: Offer, other: Offer): string[] => {
    const others = new Set(other.tools.map(({ tool }) => tool));
    return offer.tools.map(({ tool }) => tool).filter((tool) => !others.has(tool));
  };
  const all = [...onlyIn(now, before).map((tool) => `+${tool}`), ...onlyIn(before, now).map((tool) => `−${tool}`)];
  return all.length > 0 ? ` (${all.join(" ")})` : "";
}
