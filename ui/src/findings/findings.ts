import { keepPreviousData, type UseQueryResult } from "@tanstack/react-query";
import { SHARED, useReply } from "../api/queries";
import type { Finding, Severity, Tool } from "../api/types";
import { usePreferences } from "../state/preferences";

export const SEVERITIES: Severity[] = ["error", "warning", "info"];

export function useFindings(): UseQueryResult<Finding[]> {
  const skip = usePreferences((preferences) => preferences.skippedRules);
  return useReply("Lint", { scope: {}, skip }, { ...SHARED, gcTime: 0, placeholderData: keepPreviousData });
}

export const findingsOf = (findings: Finding[], { name, frame }: Tool): Finding[] =>
  findings.filter((finding) => finding.tool === name && finding.frame === frame);

export const gravestFirst = (findings: Finding[]): Finding[] =>
  SEVERITIES.flatMap((severity) => findings.filter((finding) => finding.severity === severity));

export const gravest = (findings: Finding[]): Severity | undefined => gravestFirst(findings)[0]?.severity;

export function switchRule(rule: string, on: boolean): void {
  usePreferences.setState(({ skippedRules }) => ({
    skippedRules: [...skippedRules.filter((other) => other !== rule), ...(on ? [] : [rule])],
  }));
}
