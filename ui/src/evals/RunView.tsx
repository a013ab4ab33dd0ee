import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowLeft, ChevronDown, ChevronUp } from "lucide-react";
import type { ReactNode } from "react";
import { getRun } from "../api/evals";
import type { EvalCase, EvalRun, StepReport } from "../api/types";
import { TranscriptView } from "../chat/TranscriptView";
import { Mark } from "../checks/Mark";
import { duration } from "../format";
import { IconButton } from "../parts/Button";
import { Diff } from "../parts/Diff";
import { Part } from "../parts/Layout";
import { Failure, Notice } from "../parts/Notice";
import { Expected } from "./Expected";
import { lookOf, RunCell, toneOf } from "./Outcome";
import type { Eval } from "./results";
import { fits, openRun, show, useView } from "./view";

type Props = { shown: Eval; open: { case: number; run: number } };

/** One run as a conversation, beside its verdict and what its case expects. */
export function RunView({ shown: { id, report }, open }: Props): ReactNode {
  const filter = useView((view) => view.filter);
  const row = report.cases[open.case]!;
  const place = { id, ...open };
  const { data: run, error } = useQuery({
    queryKey: ["getRun", place],
    queryFn: () => getRun(place),
    placeholderData: keepPreviousData,
  });

  // With no filter, the arrows go from one case that has a failure to the next.
  const telling = ({ runs }: EvalCase) => runs.find((run) => (filter ? fits(run, filter) : !run.passed));
  const previous = report.cases.findLastIndex((it, at) => at < open.case && telling(it));
  const next = report.cases.findIndex((it, at) => at > open.case && telling(it));
  const go = (at: number): void => openRun(at, telling(report.cases[at]!)!.index);
  const kind = filter ? "matching case" : "case with a failure";

  return (
    <>
      <header className="view-head">
        <div className="row">
          <IconButton icon={ArrowLeft} label="Back to the grid" onClick={() => show({ open: null })} />
          <h1 className="clip grow" title={row.name}>
            {row.name}
          </h1>
          <IconButton
            icon={ChevronUp}
            label={`Previous ${kind}`}
            disabled={previous < 0}
            onClick={() => go(previous)}
          />
          <IconButton icon={ChevronDown} label={`Next ${kind}`} disabled={next < 0} onClick={() => go(next)} />
        </div>
        <div className="run-cells run-strip" role="toolbar" aria-label="Runs of the case">
          {row.runs
            .toSorted((a, b) => a.index - b.index)
            .map((it) => (
              <RunCell
                key={it.index}
                run={it}
                aria-pressed={it.index === open.run}
                onClick={() => openRun(open.case, it.index)}
              />
            ))}
        </div>
      </header>
      <Failure error={error} />
      {run && (
        <div className="eval-run fill">
          <Verdict run={run} row={row} />
          <div className="pane">
            <TranscriptView key={`${open.case} ${run.index}`} transcript={run.transcript} />
          </div>
        </div>
      )}
    </>
  );
}

function Verdict({ run, row }: { run: EvalRun; row: EvalCase }): ReactNode {
  const { index, cause, reason, error, checks, durationMs } = run;
  return (
    <aside className="padded stack" aria-label="Verdict of the run">
      <Notice tone={toneOf(cause)}>
        <b>
          Run {index + 1}: {lookOf(cause)[1]}
        </b>{" "}
        <span className="faint nowrap">{duration(durationMs)}</span>
        <p className="prose">{reason ?? error?.message}</p>
        {cause === "providerError" && <p className="muted">It says nothing of your tools, and is in no rate.</p>}
      </Notice>
      {checks.length > 0 && (
        <Part title="End state">
          {checks.map((check, at) => (
            <Check key={at} check={check} />
          ))}
        </Part>
      )}
      <Expected expected={row.expected} />
    </aside>
  );
}

function Check({ check: { tool, failure, diff } }: { check: StepReport }): ReactNode {
  return (
    <div className="entry">
      <Mark status={failure ? "failed" : "passed"} isCurrent />
      <div className="stack grow">
        <code>{tool}</code>
        {diff.length > 0 && <Diff lines={diff} />}
      </div>
    </div>
  );
}
