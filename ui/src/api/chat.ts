// The commands of the Chat section; src-tauri/src/chat.rs has the other half of each.

import { Channel, invoke } from "@tauri-apps/api/core";
import { cancelable } from "./service";
import type * as Api from "./types";

export type Turn = {
  /** None starts a conversation. */
  conversation: string | null;
  page: string;
  model: Api.ModelChoice;
  /** None goes on from where the last turn broke off. */
  prompt: string | null;
  maxSteps: number;
  overrides: Api.Overrides;
};

/** `opened` comes first. */
export type Progress = { kind: "opened"; conversation: Api.Conversation } | { kind: "events"; events: Api.AgentEvent[] };
/** An error means that the turn did not start, or is not saved. */
export type TurnEnd = { kind: "closed"; summary: Api.ConversationSummary; error: Api.Error | null };

/** The end is an update too, as a command's reply can overtake its updates. */
export const takeTurn = (turn: Turn, stop: AbortSignal, listener: (progress: Progress) => void): Promise<TurnEnd> =>
  new Promise((resolve, reject) => {
    const updates = new Channel<Progress | TurnEnd>((it) => (it.kind === "closed" ? resolve(it) : listener(it)));
    cancelable(stop, (key) => invoke("take_turn", { turn, key, updates })).catch(reject);
  });

export const previewOffer = (page: string, model: Api.ModelChoice | null, overrides: Api.Overrides): Promise<Api.Offer> =>
  invoke("preview_offer", { page, model, overrides });
