// Two evals side by side.

import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { Columns2 } from "lucide-react";
import type { ReactNode } from "react";
import { compareEvals } from "../api/evals";
import type { EvalComparison, EvalVerdict } from "../api/types";
import { count } from "../format";
import { Badge, Empty, Failure, Notice, type Tone } from "../parts/Notice";
import { evalName } from "./History";
import { Rate } from "./Rate";
import { useEvals, type Eval } from "./results";
import { show, useView } from "./view";

const TONES: Record<EvalVerdict, Tone> = { better: "ok", worse: "error", mixed: "warning", noise: "info" };

/** With the eval that the user chose, or else with the one before it. */
export function useComparison(shown?: Eval): { others: Eval[]; old?: Eval; query: UseQueryResult<EvalComparison> } {
  const against = useView((view) => view.against);
  const others = useEvals().filter((it) => shown && !shown.progress && !it.progress && it !== shown);
  const old = others.find(({ id }) => id === against) ?? others.find(({ id }) => id < shown!.id) ?? others.at(-1);
  const query = useQuery({
    queryKey: ["compareEvals", old?.id, shown?.id],
    queryFn: () => compareEvals(old!.id, shown!.id),
    enabled: old !== undefined,
    staleTime: Infinity,
  });
  return { others, old, query };
}

export function VerdictBadge({ verdict }: { verdict: EvalVerdict }): ReactNode {
  return <Badge tone={verdict === "noise" ? undefined : TONES[verdict]}>{verdict}</Badge>;
}

export function Compare({ shown }: { shown?: Eval }): ReactNode {
  const { others, old, query } = useComparison(shown);
  if (!shown || !old) {
    return (
      <Empty icon={Columns2} title="It takes two finished evals">
        Edit a tool or choose another model, and run again. This then says whether the difference is more than noise.
      </Empty>
    );
  }
  return (
    <div className="scroll padded stack">
      <label className="row">
        <span className="nowrap muted">Compare #{shown.id} with</span>
        <select
          aria-label="Eval to compare with"
          value={old.id}
          onChange={(it) => show({ against: Number(it.target.value) })}
        >
          {others.map((it) => (
            <option key={it.id} value={it.id}>
              {evalName(it)}
            </option>
          ))}
        </select>
      </label>
      <Failure error={query.error} />
      {query.data && (
        <>
          <Notice tone={TONES[query.data.verdict]}>{query.data.summary}</Notice>
          <SideBySide comparison={query.data} names={[evalName(old), evalName(shown)]} />
        </>
      )}
    </div>
  );
}

/** The cases that moved most come first. */
export function SideBySide({ comparison, names }: { comparison: EvalComparison; names: [string, string] }): ReactNode {
  const { cases, unmatched } = comparison;
  const moved = (it: (typeof cases)[number]): number => Math.abs(it.new.passRate - it.old.passRate);
  const rows = [{ ...comparison, name: "All cases" }, ...cases.toSorted((a, b) => moved(b) - moved(a))];
  return (
    <>
      <table className="card side-by-side" aria-label="Comparison">
        <thead>
          <tr>
            <th>Case</th>
            {names.map((name) => (
              <th key={name} className="clip" title={name}>
                {name}
              </th>
            ))}
            <th>Difference</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row, at) => (
            <tr key={at}>
              <td className="clip" title={row.name}>
                {row.name}
              </td>
              <td>
                <Rate {...row.old} />
              </td>
              <td>
                <Rate {...row.new} />
              </td>
              <td>
                {row.verdict === "noise" && moved(row) === 0 ? (
                  <span className="faint">none</span>
                ) : (
                  <VerdictBadge verdict={row.verdict} />
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {unmatched.length > 0 && (
        <Names summary={`${count(unmatched.length, "case")} could not be compared`} names={unmatched} />
      )}
    </>
  );
}

export function Names({ summary, names }: { summary: string; names: string[] }): ReactNode {
  return (
    <details>
      <summary>{summary}</summary>
      <ul className="bullets muted">
        {names.map((name, at) => (
          <li key={at}>{name}</li>
        ))}
      </ul>
    </details>
  );
}
