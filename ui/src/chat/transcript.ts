import type { AgentCall, AgentEvent, AgentStep, Message, Prompt, Transcript, Usage } from "../api/types";
import { number } from "../format";

const put = <T>(items: T[], index: number, item: T): T[] => items.toSpliced(index, 1, item);

/** Keeps a copy in step with the shell's. What an event leaves alone keeps its identity, and is not drawn again. */
export function applyEvent(transcript: Transcript, event: AgentEvent): Transcript {
  const { messages, offers, steps, calls } = transcript;
  const last = steps.at(-1);
  const withPartial = (partial: string): Transcript =>
    last ? { ...transcript, steps: steps.with(-1, { ...last, partial }) } : transcript;
  switch (event.kind) {
    case "started":
      return { ...transcript, ending: null };
    case "message":
      return { ...transcript, messages: [...messages, event.message] };
    case "offer":
      return { ...transcript, offers: [...offers, event.offer] };
    case "step":
      return { ...transcript, steps: put(steps, event.index, event.step) };
    case "text":
      return withPartial(last?.partial + event.text);
    case "retry":
      return withPartial("");
    case "call":
      return { ...transcript, calls: put(calls, event.index, event.call) };
    case "ended":
      return { ...transcript, ending: event.ending };
  }
}

export type Entry =
  | { key: string; message: Message }
  | { key: string; index: number; step: AgentStep; calls: AgentCall[] };

/** The steps, and the messages that no step made, in the order of time. */
export function entriesOf({ messages, steps, calls }: Transcript): Entry[] {
  const entries: Entry[] = [];
  const callsOf = Map.groupBy(calls, (call) => call.step);
  let next = 0;
  function addMessages(end: number, given: boolean): void {
    for (; next < end; next++) {
      const message = messages[next]!;
      if (given || message.role === "user") entries.push({ key: `message ${next}`, message });
    }
  }
  // An eval's case may start with earlier replies and results.
  addMessages(steps[0]?.sent ?? messages.length, true);
  for (const [index, step] of steps.entries()) {
    addMessages(step.sent, false);
    entries.push({ key: `step ${index}`, index, step, calls: callsOf.get(index) ?? [] });
  }
  addMessages(messages.length, false);
  return entries;
}

export function promptOf(
  { messages, offers }: Pick<Transcript, "messages" | "offers">,
  { offer, sent }: Pick<AgentStep, "offer" | "sent">,
): Prompt {
  const { system, tools } = offers[offer]!;
  return { system, messages: messages.slice(0, sent), tools: tools.map(({ spec }) => spec) };
}

/** Empty if the provider gave no count. */
export function tokens(usages: Usage[]): string {
  const sum = (part: keyof Usage): number => usages.reduce((sum, usage) => sum + usage[part], 0);
  const [input, output] = [sum("inputTokens"), sum("outputTokens")];
  return input + output > 0 ? `${number(input)} tokens in, ${number(output)} out` : "";
}
