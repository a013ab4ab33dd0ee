// How a run's outcome looks. Each cause has a shape of its own, so that none is told by colour alone.

import { Ban, Braces, Check, CloudOff, Flag, Minus, Plus, Repeat, SearchX, Shuffle, X } from "lucide-react";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import type { EvalCause, EvalRun } from "../api/types";

export const CAUSES: Record<EvalCause, [LucideIcon, string]> = {
  wrongTool: [Shuffle, "wrong tool"],
  wrongArgument: [Braces, "wrong argument"],
  extraCall: [Plus, "extra call"],
  noCall: [Minus, "no call"],
  toolAbsent: [SearchX, "tool absent"],
  toolFailed: [X, "tool failed"],
  forbiddenTool: [Ban, "forbidden tool"],
  endState: [Flag, "wrong end state"],
  stepLimit: [Repeat, "step limit"],
  providerError: [CloudOff, "provider's error"],
};

export const lookOf = (cause: EvalCause | null): [LucideIcon, string] => (cause ? CAUSES[cause] : [Check, "passed"]);
export const toneOf = (cause: EvalCause | null) => (!cause ? "ok" : cause === "providerError" ? "warning" : "error");

/** The most frequent first. */
export function countCauses(runs: EvalRun[]): [EvalCause, number][] {
  const groups = Map.groupBy(
    runs.flatMap((run) => run.cause ?? []),
    (cause) => cause,
  );
  return [...groups].map(([cause, all]): [EvalCause, number] => [cause, all.length]).sort((a, b) => b[1] - a[1]);
}

export function CauseIcon({ cause }: { cause: EvalCause }): ReactNode {
  const [Icon] = CAUSES[cause];
  return (
    <span className={`run-cell ${toneOf(cause)}`}>
      <Icon />
    </span>
  );
}

export function RunCell({ run, ...rest }: { run: EvalRun } & ComponentProps<"button">): ReactNode {
  const [Icon, words] = lookOf(run.cause);
  const label = `Run ${run.index + 1}: ${words}`;
  return (
    <button
      type="button"
      className={`run-cell ${toneOf(run.cause)}`}
      aria-label={label}
      title={run.reason ? `${label}\n${run.reason}` : label}
      {...rest}
    >
      <Icon />
    </button>
  );
}
