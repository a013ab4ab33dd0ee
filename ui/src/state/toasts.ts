import { create } from "zustand";
import { formatLink, type Link } from "../api/desktop";
import { messageOf } from "../api/service";

export type Toast = { text: string; failed: boolean; undo?: () => Promise<unknown> };

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }));

export function dismiss(text: string): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => toast.text !== text) }));
}

function show(toast: Toast, seconds?: number): void {
  dismiss(toast.text);
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts.slice(-2), toast] }));
  const expire = (): void => useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((it) => it !== toast) }));
  if (seconds) setTimeout(expire, seconds * 1000);
}

export const tell = (text: string): void => show({ text, failed: false }, 4);

export const offerUndo = (text: string, undo: Toast["undo"]): void => show({ text, failed: false, undo }, 20);

/** A failure stays until it is dismissed. */
export const complain = (failure: unknown): void => show({ text: messageOf(failure), failed: true });

export const attempt = (action: Promise<unknown>): void => void action.catch(complain);

/** WebKit lets only a click write the clipboard, so text that is still to come is handed over as a promise. */
export function copy(what: string, text: string | Promise<string>): void {
  const blob = Promise.resolve(text).then((text) => new Blob([text], { type: "text/plain" }));
  attempt(navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]).then(() => tell(`Copied ${what}`)));
}

export const copyLink = (link: Link): void => copy("the link", formatLink(link));
