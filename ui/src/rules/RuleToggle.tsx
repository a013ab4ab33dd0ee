import type { ReactNode } from "react";
import { queries, useRules } from "../api/queries";
import { send } from "../api/service";
import type { Policy, SetRule, Tool } from "../api/types";
import { Button } from "../parts/Button";
import { Segments } from "../parts/Choice";
import { attempt } from "../state/toasts";

export const POLICY_NAMES: Record<Policy, string> = { allow: "Allow", ask: "Ask", deny: "Deny" };

export const MEANINGS: Record<Policy | "none", string> = {
  none: "Agents are asked. Other callers run, and are logged.",
  allow: "Every caller runs.",
  ask: "Every caller but you is asked.",
  deny: "Every caller is refused, and agents do not see the tools.",
};

export const POLICY_OPTIONS = (["allow", "ask", "deny"] as const).map((value) => ({
  value,
  label: POLICY_NAMES[value],
  title: MEANINGS[value],
}));

/** Whether a Deny or Ask is set for the tool, but does not bind its other callers. */
export const isUnbound = ({ ungated, rule }: Tool): boolean => ungated !== null && (rule === "ask" || rule === "deny");

export async function setRule(rule: SetRule): Promise<void> {
  queries.setQueryData(["Rules", {}], await send("SetRule", rule));
}

type Subject = { origin: string; tool?: string | null };

export function useRule(origin: string, tool: string | null = null): Policy | null {
  return useRules().find((rule) => rule.origin === origin && rule.tool === tool)?.policy ?? null;
}

export function useRuleMeaning(origin: string, tool?: string, inForce: Policy | null = null): string {
  const own = useRule(origin, tool);
  if (origin === "null") return "An opaque frame has no rule of its own. Its parent's Deny or Ask binds it.";
  if (own) return MEANINGS[own];
  return tool && inForce ? `No exception: the origin's ${POLICY_NAMES[inForce]} applies.` : `No rule. ${MEANINGS.none}`;
}

/** With no rule, nothing is pressed. Pressing the current policy clears it. */
export function RuleToggle({ origin, tool }: Subject): ReactNode {
  const current = useRule(origin, tool);
  return (
    origin !== "null" && (
      <Segments
        label={`Rule for ${tool ?? origin}`}
        options={POLICY_OPTIONS}
        value={current}
        onChange={(policy) => attempt(setRule({ origin, tool, policy: policy === current ? null : policy }))}
      />
    )
  );
}

export function ClearRule({ origin, tool }: Subject): ReactNode {
  return (
    useRule(origin, tool) && (
      <Button look="link" onClick={() => attempt(setRule({ origin, tool }))}>
        Clear the rule
      </Button>
    )
  );
}
