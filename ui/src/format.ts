import type { Caller, Problem, SourceLine } from "./api/types";

const NUMBER = new Intl.NumberFormat("en");
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

export const number = (value: number): string => NUMBER.format(value);
export const count = (value: number, noun: string): string => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const pretty = (value: unknown): string => JSON.stringify(value, null, 2);
export const host = (origin: string): string =>
  origin === "null" ? "opaque origin" : origin.replace(/^(https?:\/\/|file:.*\/(?=.))/, "");
export const caller = ({ kind, name }: Caller): string => name ?? kind;
export const sentence = ({ path, message }: Problem): string => `${path.slice(1) || "It"} ${message}`;
export const place = ({ url, line, column }: SourceLine): string => `${url}:${line}:${column}`;

export function duration(ms: number | null): string {
  if (ms === null) return "–";
  if (ms < 0.1) return "<0.1 ms";
  if (ms < 999.5) return `${ms.toFixed(ms < 9.95 ? 1 : 0)} ms`;
  return ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}

export const isToday = (iso: string): boolean => new Date(iso).toDateString() === new Date().toDateString();

/** The day is left out when it is today. */
export function time(iso: string): string {
  const date = new Date(iso);
  return isToday(iso) ? CLOCK.format(date) : `${DAY.format(date)} ${CLOCK.format(date)}`;
}

export function size(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1 << 20 ? `${Math.round(bytes / 1024)} KiB` : `${(bytes / (1 << 20)).toFixed(1)} MiB`;
}
