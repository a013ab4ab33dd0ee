import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useCallback, useMemo } from "react";
import { create } from "zustand";
import { read } from "../api/service";
import type { InputCheck, JsonValue } from "../api/types";
import type { Remark } from "./form";
import { identity } from "./outline";
import { parseInput, type Parsed } from "./value";

/** The text is the only copy of a draft: the form and the editor both read and write it. */
const useDrafts = create<Record<string, string>>(() => ({}));

export type Draft = Parsed & {
  text: string;
  edit: (change: (text: string) => string) => void;
  /** The input as a request takes it; none while the text is broken. */
  input: JsonValue | undefined;
  check: InputCheck | undefined;
  remarks: Remark[];
};

export const draftKey = (origin: string, tool: string): string => `${origin} ${tool}`;

/** Returns what the draft held. */
export function replaceDraft(key: string, text: string): string | undefined {
  const old = useDrafts.getState()[key];
  useDrafts.setState({ [key]: text });
  return old;
}

export function useDraft(key: string, schema: JsonValue, initial = "{}"): Draft {
  const text = useDrafts((drafts) => drafts[key]) ?? initial;
  const edit = useCallback(
    (change: (text: string) => string) => useDrafts.setState((drafts) => ({ [key]: change(drafts[key] ?? initial) })),
    [key, initial],
  );
  const parsed = useMemo(() => parseInput(text), [text]);
  const { data: check } = useQuery({
    queryKey: ["CheckInput", identity(schema), text],
    queryFn: () => read("CheckInput", { schema, text }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const remarks = useMemo(
    (): Remark[] => [
      ...(check?.problems ?? []).map((problem) => ({ ...problem, tone: "error" as const })),
      ...(check?.warnings ?? []).map((problem) => ({ ...problem, tone: "warning" as const })),
    ],
    [check],
  );
  return { ...parsed, text, edit, input: parsed.value as JsonValue | undefined, check, remarks };
}
