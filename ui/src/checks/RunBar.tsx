import { History, Play, Square } from "lucide-react";
import type { ReactNode } from "react";
import type { Source } from "../api/checks";
import { count, duration, number, time } from "../format";
import { Keys } from "../palette/Keys";
import { Button } from "../parts/Button";
import { attempt } from "../state/toasts";
import { run, stop, useJobs } from "./jobs";
import { Mark } from "./Mark";
import { useResults } from "./results";

type Props = { source: Source; total: number; canRun: boolean; outdatedBy: string | null };

export function RunBar(props: Props): ReactNode {
  const { source, canRun } = props;
  const doing = useJobs((jobs) => jobs.doing);
  return (
    <footer className="run-bar">
      <div className="row grow" role="status" aria-label="Verdict">
        {doing === "serving" ? <Busy>Starting the server</Busy> : <Verdict {...props} />}
      </div>
      <StopButton />
      <Button look="primary" icon={Play} data-command="run" disabled={!canRun || !!doing} onClick={() => run(source)}>
        Run all
        <Keys command="run" />
      </Button>
    </footer>
  );
}

export function StopButton(): ReactNode {
  const { doing, hasServer } = useJobs();
  if (!hasServer && (doing === null || doing === "preparing")) return null;
  return (
    <Button icon={Square} data-command="cancel" busy={doing === "stopping"} onClick={() => attempt(stop())}>
      {doing ? "Stop" : "Stop the server"}
    </Button>
  );
}

export function Busy({ children }: { children: ReactNode }): ReactNode {
  return (
    <>
      <Mark status="running" isCurrent />
      <span className="clip">{children}</span>
    </>
  );
}

function Verdict({ source, total, canRun, outdatedBy }: Props): ReactNode {
  const { run, cases } = useResults();
  if (!run) {
    const needsUrl = source.kind === "suite" && total > 0 && !canRun;
    return <span className="muted clip">{needsUrl ? "Give the URL of the page to test" : "Not run yet"}</span>;
  }
  const { end, only } = run;
  const ended = [...cases.values()].flatMap((it) => (it.run === run.id && it.report ? [it.report] : []));
  const failed = ended.filter((it) => it.status === "failed").length;
  const progress = only?.name ?? `${number(ended.length)} of ${count(total, "case")}`;
  const failures = failed > 0 && !only && <span className="toned error nowrap">{number(failed)} failed</span>;

  if (!end) {
    return (
      <>
        <Busy>{run.activity ?? progress}</Busy>
        {failures}
      </>
    );
  }
  if (outdatedBy) {
    return (
      <>
        <History className="toned warning" />
        <b className="toned warning nowrap">Outdated</b>
        <span className="muted clip">The {outdatedBy} changed since the last run</span>
      </>
    );
  }
  if (end === "stopped") {
    return (
      <>
        <Mark status="skipped" isCurrent />
        <b className="nowrap">Stopped</b>
        <span className="muted clip">{progress}</span>
        {failures}
      </>
    );
  }
  const { report, parts = [] } = "outcome" in end ? end.outcome : {};
  const status = report?.passed ? "passed" : "failed";
  const subject = only ? "Case" : source.kind === "project" ? "Check" : "Suite";
  const telling = parts.filter((part) => (subject === "Check" ? part.status === status : part.name === "Cases"));
  const summary =
    only?.name ??
    (report?.error || !report
      ? "It could not finish"
      : telling.map((part) => `${part.name}: ${part.summary}`).join(" · "));
  return (
    <>
      <Mark status={status} isCurrent />
      <b className={`toned nowrap ${report?.passed ? "ok" : "error"}`}>
        {subject} {status}
      </b>
      <span className="muted clip grow" title={summary}>
        {summary}
      </span>
      <span className="faint nowrap">
        {time(run.startedAt)}
        {report && `, ${duration(report.durationMs)}`}
      </span>
    </>
  );
}
