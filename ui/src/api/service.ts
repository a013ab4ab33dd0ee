import { invoke } from "@tauri-apps/api/core";
import { stringify } from "lossless-json";
import type { Error as Failure, Replies, Request } from "./types";

export type Operation = keyof Replies;
export type Arguments<O extends Operation> = Extract<Request, Record<O, unknown>>[O];

/** Sends what the user asked for, and starts the service if there is none. */
export function send<O extends Operation>(operation: O, args: Arguments<O>): Promise<Replies[O]> {
  return invoke("request", { text: stringify({ [operation]: args }), start: true });
}

/** Sends what the window needs by itself, which leaves a stopped service stopped. */
export function read<O extends Operation>(operation: O, args: Arguments<O>): Promise<Replies[O]> {
  return invoke("request", { text: stringify({ [operation]: args }), start: false });
}

export function messageOf(failure: unknown): string {
  return (failure as Partial<Failure> | null)?.message ?? String(failure);
}
