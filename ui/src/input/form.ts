import { createContext } from "react";
import type { Problem } from "../api/types";
import type { Value } from "./value";

export type Remark = Problem & { tone: "error" | "warning" };

type Form = {
  root: Value;
  /** Changes the place that a JSON Pointer names; with no value, takes it out. */
  set: (pointer: string, value?: Value) => void;
  submit: () => void;
};

export const FormContext = createContext<Form>(null!);
export const RemarksContext = createContext<Remark[]>([]);
