import { useRules } from "../api/queries";
import type { Policy, Rule } from "../api/types";
import { count } from "../format";

export const POLICY_NAMES: Record<Policy, string> = { allow: "Allow", ask: "Ask", deny: "Deny" };

export const MEANINGS: Record<Policy | "none", string> = {
  none: "Agents are asked. Other callers run, and are logged.",
  allow: "Every caller runs.",
  ask: "Every caller but you is asked.",
  deny: "Every caller is refused, and agents do not see what is denied.",
};

const EXCEPTIONS_NAMED = 3;

export const useExceptions = (origin: string): Rule[] =>
  useRules().filter((rule) => rule.origin === origin && rule.tool !== null);

/** What a policy for the whole origin means, given the exceptions that outrank it. */
export function originMeaning(policy: Policy | null, exceptions: Rule[]): string {
  const meaning = MEANINGS[policy ?? "none"];
  const differing = exceptions.filter((rule) => rule.policy !== policy);
  if (differing.length === 0) return meaning;
  const named = differing.slice(0, EXCEPTIONS_NAMED).map((rule) => `${rule.tool} (${POLICY_NAMES[rule.policy]})`);
  if (differing.length > EXCEPTIONS_NAMED) named.push(count(differing.length - EXCEPTIONS_NAMED, "other exception"));
  return `${meaning.slice(0, -1)}, except for ${new Intl.ListFormat("en").format(named)}.`;
}
