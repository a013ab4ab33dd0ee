import type { ReactNode } from "react";
import { queries, useRules } from "../api/queries";
import { send } from "../api/service";
import type { Policy, Rule, SetRule, Tool } from "../api/types";
import { Button } from "../parts/Button";
import { Segments, type Option } from "../parts/Choice";
import { firstClick } from "../parts/clicks";
import { attempt, dismiss, offerUndo } from "../state/toasts";
import { MEANINGS, originMeaning, POLICY_NAMES, useExceptions } from "./wording";

export const policyOptions = (exceptions: Rule[] = []): Option<Policy>[] =>
  (["allow", "ask", "deny"] as const).map((value) => ({
    value,
    label: POLICY_NAMES[value],
    title: originMeaning(value, exceptions),
  }));

/** Whether a Deny or Ask is set for the tool, but does not bind its other callers. */
export const isUnbound = ({ ungated, rule }: Tool): boolean => ungated !== null && (rule === "ask" || rule === "deny");

/** `tool` is a rule's pattern; without it, the subject is the whole origin. */
type Subject = { origin: string; tool?: string | null };

/** The pattern for this tool alone. Quotes keep a `*` or a comma in its name from matching others. */
export const exactly = (name: string): string => (/^[^*,"]+$/.test(name) ? name : JSON.stringify(name));

const clearedText = ({ origin, tool }: Subject): string => `Cleared the rule for ${tool ? `${tool} of ` : ""}${origin}`;

export async function setRule(rule: SetRule): Promise<void> {
  // An Undo that is still on offer would overwrite this choice.
  dismiss(clearedText(rule));
  queries.setQueryData(["Rules", {}], await send("SetRule", rule));
}

export function clearRule({ origin, tool, policy }: Subject & { policy: Policy }): void {
  const undo = (): Promise<void> => setRule({ origin, tool, policy });
  attempt(setRule({ origin, tool }).then(() => offerUndo(clearedText({ origin, tool }), undo)));
}

export function useRule(origin: string, tool: string | null = null): Policy | null {
  return useRules().find((rule) => rule.origin === origin && rule.tool === tool)?.policy ?? null;
}

/** `inForce` is the policy that the service applies to the tool. */
export function useRuleMeaning(origin: string, tool?: string, inForce: Policy | null = null): string {
  const [own, ofOrigin, exceptions] = [useRule(origin, tool), useRule(origin), useExceptions(origin)];
  if (origin === "null") return "An opaque frame has no rule of its own. Its parent's Deny or Ask binds it.";
  if (tool === undefined) return `${own ? "" : "No rule. "}${originMeaning(own, exceptions)}`;
  if (own) return MEANINGS[own];
  if (!inForce) return `No rule. ${MEANINGS.none}`;
  return `No rule of its own: ${inForce === ofOrigin ? "the origin's" : "a pattern's"} ${POLICY_NAMES[inForce]} applies.`;
}

/** With no rule, nothing is pressed. Pressing the current policy clears it. */
export function RuleToggle({ origin, tool }: Subject): ReactNode {
  const current = useRule(origin, tool);
  const exceptions = useExceptions(origin);
  return (
    origin !== "null" && (
      <Segments
        label={`Rule for ${tool ?? origin}`}
        options={policyOptions(tool ? [] : exceptions)}
        value={current}
        onChange={(policy) =>
          policy === current ? clearRule({ origin, tool, policy }) : attempt(setRule({ origin, tool, policy }))
        }
      />
    )
  );
}

export function ClearRule({ origin, tool }: Subject): ReactNode {
  const policy = useRule(origin, tool);
  return (
    policy && (
      <Button look="link" onClick={firstClick(() => clearRule({ origin, tool, policy }))}>
        Clear the rule
      </Button>
    )
  );
}
