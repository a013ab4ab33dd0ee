import { useEffect } from "react";
import { usePages } from "../api/queries";
import type { ConversationSummary, ModelChoice, Overrides, Page } from "../api/types";
import { useModel } from "../models/useModel";
import { usePreferences } from "../state/preferences";
import { change, NEW, pageOf, runTurn, useChat, useChats } from "./chats";

const NO_OVERRIDES: Overrides = {};

/** What the next turn of a conversation would use. */
export type Setup = {
  /** None if it is not chosen, or has closed. */
  page?: Page;
  hasClosed: boolean;
  model: ModelChoice | null;
  overrides: Overrides;
  /** Only while a turn can start. With no prompt it goes on. */
  send?: (prompt: string | null) => void;
};

export function useSetup(id: string, stored?: ConversationSummary): Setup {
  const pages = usePages();
  const chosen = useChat(id, pageOf) ?? stored?.page.id;
  const page = pages.find((page) => page.id === chosen);
  const model = useModel().choice;
  const overrides = useChats((state) => (page && state.overrides[page.origin]) ?? NO_OVERRIDES);
  const isRunning = useChat(id, (chat) => chat.stop !== undefined);

  // A lone page is chosen once, and not worked out anew, so that the choice stays while tabs come and go.
  const usable = pages.filter((page) => page.toolCount > 0);
  const lone = id === NEW && chosen === undefined && usable.length === 1 ? usable[0]!.id : undefined;
  useEffect(() => {
    if (lone) change(NEW, { page: lone });
  }, [lone]);

  const setup = { page, hasClosed: chosen !== undefined && !page, model, overrides };
  if (!page || !model || isRunning) return setup;
  const send = (prompt: string | null): void =>
    void runTurn(id, { page: page.id, model, prompt, overrides, maxSteps: usePreferences.getState().maxSteps });
  return { ...setup, send };
}
