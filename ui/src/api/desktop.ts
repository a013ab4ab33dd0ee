// What only the Tauri side can do; src-tauri/src has the other half of each.

import { Channel, invoke } from "@tauri-apps/api/core";

export type Link = { origin: string; tool?: string | null; call?: string | null };

export type Signal =
  ({ kind: "link" } & Link) | { kind: "badLink"; message: string } | { kind: "confirmQuit"; origins: string[] };

export const subscribe = (listener: (signal: Signal) => void): Promise<void> =>
  invoke("subscribe", { channel: new Channel(listener) });
export const formatLink = (link: Link): Promise<string> => invoke("format_link", { link });
export const comeForward = (): Promise<void> => invoke("come_forward");
export const quit = (confirmed: boolean): Promise<void> => invoke("quit", { confirmed });
export const mcpServer = (): Promise<{ program: string | null; home: string | null }> => invoke("mcp_server");
