import { X } from "lucide-react";
import { useMemo, type ReactNode } from "react";
import type { ToolChoice } from "../api/types";
import { count, number } from "../format";
import { Notice } from "../parts/Notice";
import { CauseIcon, CAUSES, countCauses } from "./Outcome";
import { percent, Rate } from "./Rate";
import type { Eval } from "./results";
import { show, useView } from "./view";
import "./evals.css";

export const choiceWords = ({ expected, called }: ToolChoice): string =>
  `Expected ${expected ?? "no call"}, ${called === null ? "called nothing" : `called ${called}`}`;

/** The pass rate, and the causes, which are also the grid's legend and its filter. */
export function Summary({ shown: { report, progress }, children }: { shown: Eval; children?: ReactNode }): ReactNode {
  const filter = useView((view) => view.filter);
  const causes = useMemo(() => countCauses(report.cases.flatMap((it) => it.runs)), [report]);
  const chosen = filter && "cause" in filter ? filter.cause : null;
  return (
    <section className="eval-summary stack" aria-label="Summary">
      <div className="row wrap">
        {report.passRate === null ? (
          <span className="muted">
            {progress ? "The pass rate comes when the runs have ended." : "It ended with no pass rate."}
          </span>
        ) : (
          <>
            <Rate passRate={report.passRate} interval={report.interval} />
            <span className="muted">
              {number(report.passedRuns)} of {count(report.scoredRuns, "run")} passed
              {percent(report.passRate) !== percent(report.passedRuns / report.scoredRuns) &&
                "; the rate is the mean of the cases"}
            </span>
          </>
        )}
        <span className="grow" />
        {children}
      </div>
      {causes.length + Number(filter !== null) > 0 && (
        <div className="row wrap" role="toolbar" aria-label="Causes">
          {causes.map(([cause, runs]) => (
            <button
              key={cause}
              type="button"
              className="chip"
              data-value={cause}
              aria-pressed={cause === chosen}
              onClick={() => show({ filter: cause === chosen ? null : { cause }, lastCase: null })}
            >
              <CauseIcon cause={cause} />
              <b>{number(runs)}</b> {CAUSES[cause][1]}
              {cause === "providerError" && <span className="muted">(not scored)</span>}
            </button>
          ))}
          {filter && "choice" in filter && (
            <button type="button" className="chip" aria-pressed onClick={() => show({ filter: null })}>
              <X />
              <span className="clip">{choiceWords(filter.choice)}</span>
            </button>
          )}
        </div>
      )}
      {report.error && (
        <Notice tone={report.providerErrors > 0 ? "error" : "warning"}>
          <p className="description">{report.error}</p>
        </Notice>
      )}
      {report.warnings.length > 0 && (
        <Notice tone="warning">
          <p className="description">{report.warnings.join("\n")}</p>
        </Notice>
      )}
    </section>
  );
}
