import { Channel, invoke } from "@tauri-apps/api/core";
import { stringify } from "lossless-json";
import type { Call, Error as Failure, Replies, Request } from "./types";

export type Operation = keyof Replies;
export type Arguments<O extends Operation> = Extract<Request, Record<O, unknown>>[O];

/** What the operations that stream send before their reply. */
type Updates = { Run: Call; Replay: Call; FollowSettled: { start: number; end: number }[] };

export type Options<O extends Operation> = {
  /** Withdraws the request, which for `Run` cancels the call. */
  signal?: AbortSignal;
  onUpdate?: O extends keyof Updates ? (update: Updates[O]) => void : never;
  /** Makes it this agent's request, which the rules bind. */
  agent?: string;
};

/** Sends what the user asked for, and starts the service if there is none. */
export function send<O extends Operation>(
  operation: O,
  args: Arguments<O>,
  options?: NoInfer<Options<O>>,
): Promise<Replies[O]> {
  return request(operation, args, true, options);
}

/** Sends what the window needs by itself, which leaves a stopped service stopped. */
export function read<O extends Operation>(
  operation: O,
  args: Arguments<O>,
  options?: NoInfer<Options<O>>,
): Promise<Replies[O]> {
  return request(operation, args, false, options);
}

function request<O extends Operation>(
  operation: O,
  args: Arguments<O>,
  start: boolean,
  { signal, onUpdate, agent }: Options<O> = {},
): Promise<Replies[O]> {
  return cancelable(signal, (key) => {
    const updates = onUpdate && new Channel<never>(onUpdate);
    return invoke("request", { text: stringify({ [operation]: args }), options: { start, agent, key, updates } });
  });
}

/** Gives a command the key by which the signal ends it. */
export async function cancelable<T>(signal: AbortSignal | undefined, command: (key?: string) => Promise<T>): Promise<T> {
  signal?.throwIfAborted();
  const key = signal && String(Math.random());
  const cancel = (): void => void invoke("cancel_request", { key });
  signal?.addEventListener("abort", cancel);
  try {
    return await command(key);
  } finally {
    signal?.removeEventListener("abort", cancel);
  }
}

export function messageOf(failure: unknown): string {
  return (failure as Partial<Failure> | null)?.message ?? String(failure);
}
