import { Play } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { Source } from "../api/checks";
import type { CaseOutline } from "../api/types";
import { count, duration } from "../format";
import { Button, IconButton } from "../parts/Button";
import { Diff } from "../parts/Diff";
import { run } from "./jobs";
import { Mark } from "./Mark";
import { caseKey, useIsCurrent, useResults } from "./results";
import { show } from "./view";

const MAX_TOOLS = 12;
/** A longer one is seen by opening the call. */
const MAX_DIFF_LINES = 8;

type Props = { source: Source; outline: CaseOutline; canRun: boolean };

export const CaseRow = memo(function CaseRow({ source, outline, canRun }: Props): ReactNode {
  const { name, tools } = outline;
  const key = caseKey(outline);
  const result = useResults(({ cases }) => cases.get(key));
  const isLive = useResults(({ run }) => run !== null && run.id === result?.run && !run.end);
  const isCurrent = useIsCurrent(result?.run);
  const { steps = [], report } = result ?? {};
  const failed = steps.at(-1)?.failure ? steps.at(-1) : undefined;
  const open = (at: number): void =>
    show({ step: { run: result!.run, caseName: name, caseUrl: report?.url ?? "", steps, at }, lastCase: key });

  return (
    <div className={`entry ${result && !isCurrent ? "outdated" : ""}`}>
      <Mark status={report?.status ?? (isLive ? "running" : undefined)} isCurrent={isCurrent} />
      <div className="grow">
        <p>{name}</p>
        <p className="calls faint">
          {tools.length === 0 && "It expects no call, which only a model can get wrong."}
          {tools.slice(0, MAX_TOOLS).map((tool, at) => (
            <span key={at} className="mono">
              {at < steps.length ? (
                <Button look="link" title="Open this call" onClick={() => open(at)}>
                  {tool}
                </Button>
              ) : (
                tool
              )}
            </span>
          ))}
          {tools.length > MAX_TOOLS && <span>{count(tools.length - MAX_TOOLS, "more call")}</span>}
        </p>
        {(failed || report?.failure || report?.gaveUp) && (
          <div className="stack reasons">
            {report?.gaveUp && <p className="toned warning">{report.gaveUp}</p>}
            {failed && (
              <p className="toned error prose">
                <code className="subject">{failed.tool}</code>
                {failed.failure}
              </p>
            )}
            {failed && failed.diff.length > 0 && failed.diff.length <= MAX_DIFF_LINES && <Diff lines={failed.diff} />}
            {report?.failure && <p className="toned error prose">{report.failure}</p>}
            {failed && (
              <Button look="link" onClick={() => open(steps.length - 1)}>
                Open the failed call
              </Button>
            )}
          </div>
        )}
      </div>
      {report && report.status !== "skipped" && (
        <span className="faint nowrap duration">{isCurrent ? duration(report.durationMs) : "outdated"}</span>
      )}
      <IconButton
        icon={Play}
        label={`Run ${name}`}
        disabled={!canRun || tools.length === 0}
        onClick={() => run(source, outline)}
      />
    </div>
  );
});
