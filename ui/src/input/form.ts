import { createContext } from "react";
import type { Outline, Problem } from "../api/types";
import type { Value } from "./value";

export type Remark = Problem & { tone: "error" | "warning" };

type Form = {
  outline: Outline;
  /** Changes the place that a JSON Pointer names; with no value, takes it out. */
  set: (pointer: string, value?: Value) => void;
  submit: () => void;
};

export const FormContext = createContext<Form>(null!);
export const RemarksContext = createContext<Remark[]>([]);

/** Moves the focus to the first control of a place that has just been added, once it is drawn. */
export function focusInside(pointer: string): void {
  const selector = `[data-pointer="${CSS.escape(pointer)}"] :is(textarea, select, input, .button:not(.square))`;
  queueMicrotask(() => document.querySelector<HTMLElement>(selector)?.focus());
}
