// What the window holds of each conversation. It is kept here, so that a turn goes on while another section is shown.

import { create } from "zustand";
import { takeTurn, type Progress, type Turn } from "../api/chat";
import { queries } from "../api/queries";
import { send } from "../api/service";
import type { AgentEvent, Conversation, Overrides } from "../api/types";
import { update } from "../state/workbench";
import { applyEvent } from "./transcript";

export type Chat = {
  /** None until it has had a turn. */
  conversation?: Conversation;
  /** The page that the user chose for it. */
  page?: string;
  draft: string;
  /** While a turn runs. */
  stop?: AbortController;
  /** While a request waits to be made again. */
  retry?: Extract<AgentEvent, { kind: "retry" }>;
  /** Why the last turn did not start, or is not saved. */
  error?: unknown;
};

type Chats = {
  /** The key of the one that is shown. */
  shown: string;
  /** By the conversation's id, or `NEW`. */
  chats: Record<string, Chat>;
  /** By origin. */
  overrides: Record<string, Overrides>;
};

export const NEW = "new";
const BLANK: Chat = { draft: "" };
const UNSAVED = "The service stopped, so the end of this turn is not saved.";

export const useChats = create<Chats>(() => ({ shown: NEW, chats: {}, overrides: {} }));

export const useChat = <T>(key: string, pick: (chat: Chat) => T): T =>
  useChats(({ chats }) => pick(chats[key] ?? BLANK));

export const useIsChatting = (): boolean => useChats(({ chats }) => Object.values(chats).some(({ stop }) => stop));

export const chatOf = (key: string): Chat => useChats.getState().chats[key] ?? BLANK;

export const pageOf = ({ page, conversation }: Chat): string | undefined => page ?? conversation?.page.id;

export function change(key: string, changes: Partial<Chat>): void {
  useChats.setState(({ chats }) => ({ chats: { ...chats, [key]: { ...chatOf(key), ...changes } } }));
}

export function show(key: string): void {
  const { shown } = useChats.getState();
  const { stop, error } = chatOf(shown);
  // It is read again when it is next shown.
  if (shown !== key && !stop && !error) change(shown, { conversation: undefined });
  useChats.setState({ shown: key });
}

/** Without a page, it takes that of the conversation that is shown. */
export function startChat(page = pageOf(chatOf(useChats.getState().shown))): void {
  if (!chatOf(NEW).stop) change(NEW, { page, error: undefined });
  show(NEW);
  update({ section: "chat" });
}

export async function deleteChat(id: string): Promise<void> {
  chatOf(id).stop?.abort();
  await send("DeleteConversation", { id });
  dropChat(id);
  await queries.invalidateQueries({ queryKey: ["Conversations"] });
}

/** Lets go of a conversation that has been deleted. What was being typed moves to the new one. */
export function dropChat(id: string): void {
  if (useChats.getState().shown === id) startChat();
  change(NEW, { draft: joined(chatOf(NEW).draft, chatOf(id).draft) });
  change(id, { ...BLANK, conversation: undefined, error: undefined });
}

const joined = (...drafts: (string | null)[]): string => drafts.filter(Boolean).join("\n");

export async function runTurn(key: string, turn: Omit<Turn, "conversation">): Promise<void> {
  if (chatOf(key).stop) return;
  const stop = new AbortController();
  change(key, { stop, error: undefined, ...(turn.prompt !== null && { draft: "" }) });
  let [conversation, hasStarted] = [chatOf(key).conversation, false];

  function onProgress(progress: Progress): void {
    if (progress.kind === "opened") return void (conversation = progress.conversation);
    const { events } = progress;
    conversation = { ...conversation!, transcript: events.reduce(applyEvent, conversation!.transcript) };
    // Until then the prompt is not saved.
    hasStarted ||= events.some(({ kind }) => kind === "started");
    if (!hasStarted) return;
    if (key === NEW) key = nameNew(conversation.id);
    const last = events.at(-1);
    change(key, { conversation, retry: last?.kind === "retry" ? last : undefined });
  }

  try {
    const id = key === NEW ? null : key;
    const { summary, error } = await takeTurn({ ...turn, conversation: id }, stop.signal, onProgress);
    if (hasStarted) change(key, { conversation: { ...summary, transcript: conversation!.transcript } });
    if (error) throw hasStarted && error.code === "disconnected" ? UNSAVED : error;
  } catch (error) {
    const { draft } = chatOf(key);
    change(key, { error, draft: hasStarted ? draft : joined(turn.prompt, draft) });
  } finally {
    change(key, { stop: undefined, retry: undefined });
  }
}

/** Moves the new chat to its conversation's id. */
function nameNew(id: string): string {
  useChats.setState(({ shown, chats }) => ({
    shown: shown === NEW ? id : shown,
    chats: { ...chats, [id]: chatOf(NEW), [NEW]: { ...BLANK, page: chatOf(NEW).page } },
  }));
  return id;
}
