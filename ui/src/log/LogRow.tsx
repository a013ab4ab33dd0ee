import { Bot, FileInput, Globe, TriangleAlert, UserRound } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { CallRow } from "../api/types";
import { Status } from "../call/Status";
import { caller, duration, host, isToday, time } from "../format";
import { Badge } from "../parts/Notice";

export const COLUMNS = ["Call", "Time", "Origin", "Tool", "Caller", "Status", "Duration", "Input", "Result"];

const CALLERS = { user: UserRound, agent: Bot, other: Globe };

export const LogRow = memo(function LogRow({ row, longest }: { row: CallRow; longest: number }): ReactNode {
  const Caller = CALLERS[row.caller.kind];
  // The scale is logarithmic, as one slow call would flatten all the others.
  const share = Math.log1p(row.durationMs ?? 0) / Math.log1p(longest);
  return (
    <>
      <span className="faint">#{row.id}</span>
      <time className={isToday(row.startedAt) ? "muted" : "muted dated"} title={row.startedAt}>
        {time(row.startedAt)}
      </time>
      <span className="origin muted" title={row.origin}>
        {host(row.origin)}
      </span>
      <span className="tool mono" title={row.tool}>
        {row.imported && <FileInput className="muted" role="img" aria-label="Imported" />}
        {row.tool}
      </span>
      <span className="caller muted" title={caller(row.caller)}>
        <Caller />
        {caller(row.caller)}
      </span>
      <Status call={row} />
      <span className="duration">
        {duration(row.durationMs)}
        <span className="meter">
          <i style={{ width: `${share * 100}%` }} />
        </span>
      </span>
      <span className="input mono muted" title={row.brokeSchema ? "The input broke the schema" : undefined}>
        {row.brokeSchema && <TriangleAlert className="toned warning" role="img" aria-label="Broke the schema" />}
        {row.edited && <Badge tone="warning">edited</Badge>} {row.inputPreview}
      </span>
      <span className={`result mono ${row.status === "error" ? "toned error" : "muted"}`}>
        {row.madeUp && <Badge tone="warning">made up</Badge>}
        {row.navigated && <Badge>navigated</Badge>} {row.resultPreview}
      </span>
    </>
  );
});
