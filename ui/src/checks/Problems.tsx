// What the latest run of everything found in the routes' tools.

import { BadgeCheck, ListChecks } from "lucide-react";
import type { ReactNode } from "react";
import type { Location } from "../api/types";
import { Entry } from "../findings/FindingList";
import { Part } from "../parts/Layout";
import { Empty, Notice } from "../parts/Notice";
import { Changes } from "./PageContract";
import { useIsCurrent, useResults } from "./results";

const OUTDATED = <Notice tone="warning">This is from an earlier run. Run all to bring it up to date.</Notice>;

const where = (location: Location | null): string => (location ? `${location.file}:${location.line}` : "");

function usePart(name: string) {
  const whole = useResults((results) => results.whole);
  const { report, parts } = whole?.outcome ?? {};
  return { report, part: parts?.find((part) => part.name === name), isCurrent: useIsCurrent(whole?.run) };
}

export function Findings(): ReactNode {
  const { report, part, isCurrent } = usePart("Findings");
  if (!report?.findings.length) {
    return isCurrent && part?.status === "passed" ? (
      <Empty icon={BadgeCheck} title="No findings" />
    ) : (
      <Empty icon={ListChecks} title="Not checked yet">
        Run all, and the doctor and lint look at every route.
      </Empty>
    );
  }
  return (
    <div className="stack">
      {!isCurrent && OUTDATED}
      <ul className={`card ${isCurrent ? "" : "outdated"}`} aria-label="Findings of the project">
        {[...Map.groupBy(report.findings, ({ tool }) => tool)].map(([tool, findings]) => (
          <li key={tool} className="findings">
            {tool ? <code className="subject clip">{tool}</code> : <span className="muted">The page</span>}
            <ul className="stack grow">
              {findings.map((finding, index) => (
                <Entry key={index} finding={finding}>
                  <div className="faint whereabouts">
                    {finding.fails && <p className="toned error">fails the check</p>}
                    <p>{where(finding.location)}</p>
                    <p>on {finding.routes.join(", ")}</p>
                  </div>
                </Entry>
              ))}
            </ul>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function ProjectContract(): ReactNode {
  const { report, part, isCurrent } = usePart("Contract");
  const { snapshot, changes = [] } = report ?? {};
  return (
    <Part title="The project's snapshot">
      {changes.length > 0 && snapshot ? (
        <>
          {!isCurrent && OUTDATED}
          <div className={isCurrent ? "" : "outdated"}>
            <Changes file={snapshot.file} changes={changes} />
          </div>
          <p className="muted">
            If that is meant, run <code>webmcp check --update</code> and commit the snapshot.
          </p>
        </>
      ) : !isCurrent || !part ? (
        <p className="muted">Run all to compare the tools of every route with it.</p>
      ) : snapshot?.failure ? (
        <Notice tone="error">{snapshot.failure}</Notice>
      ) : part.status === "passed" ? (
        <Notice tone="ok">The tools are the same as in {snapshot?.file}.</Notice>
      ) : (
        <Notice tone="info">Skipped: {part.summary}.</Notice>
      )}
    </Part>
  );
}
