import { BadgeCheck, Eye, Globe } from "lucide-react";
import type { ReactNode } from "react";
import { usePages } from "../api/queries";
import type { Finding } from "../api/types";
import { count } from "../format";
import { Button } from "../parts/Button";
import { Part, Sheet } from "../parts/Layout";
import { Badge, Empty, Failure } from "../parts/Notice";
import { usePreferences } from "../state/preferences";
import { useWorkbench } from "../state/workbench";
import { FindingList } from "./FindingList";
import { SEVERITIES, switchRule, useFindings } from "./findings";

export function useFindingsInScope(): Finding[] {
  const scope = useWorkbench((state) => state.scope);
  return useFindings().data?.filter((finding) => !scope || finding.origin === scope) ?? [];
}

export function FindingsView(): ReactNode {
  const pages = usePages();
  const { error, isSuccess } = useFindings();
  const all = useFindingsInScope();
  const byPage = Map.groupBy(all, (finding) => finding.page);
  const skipped = usePreferences((preferences) => preferences.skippedRules);
  return (
    <Sheet
      title="Findings"
      lead="What would trip an agent in the open pages' tools, from their definitions and their calls."
      actions={SEVERITIES.map((severity) => {
        const { length } = all.filter((finding) => finding.severity === severity);
        return (
          length > 0 && (
            <Badge key={severity} tone={severity}>
              {count(length, severity === "info" ? "note" : severity)}
            </Badge>
          )
        );
      })}
    >
      <Failure error={error} />
      {skipped.length > 0 && (
        <Part title="Switched off">
          <div className="row wrap">
            {skipped.map((rule) => (
              <Button key={rule} icon={Eye} title="Switch on again" onClick={() => switchRule(rule, true)}>
                {rule}
              </Button>
            ))}
          </div>
        </Part>
      )}
      {[...byPage].map(([id, findings]) => {
        const page = pages.find((page) => page.id === id);
        return (
          <Part key={id} title={page?.title || page?.url || "Other"}>
            <FindingList findings={findings} named />
          </Part>
        );
      })}
      {isSuccess &&
        byPage.size === 0 &&
        (pages.some((page) => page.toolCount > 0) ? (
          <Empty icon={BadgeCheck} title="No findings">
            The tools are checked again whenever they change or are called.
          </Empty>
        ) : (
          <Empty icon={Globe} title="Nothing to check">
            Open a page that has tools.
          </Empty>
        ))}
    </Sheet>
  );
}
