import { useState, type ReactNode } from "react";
import { useReply } from "../api/queries";
import type { Span, ToolStats } from "../api/types";
import { count, duration, host, number, time } from "../format";
import { Button } from "../parts/Button";
import { Sheet } from "../parts/Layout";
import { Failure } from "../parts/Notice";
import { term, update, useWorkbench } from "../state/workbench";
import "./figures.css";

const ROWS_AT_ONCE = 50;

const errorRate = ({ calls, errors }: ToolStats): string =>
  errors === 0 ? "0%" : `${((100 * errors) / calls).toFixed(errors * 10 < calls ? 1 : 0)}%`;

export function FiguresView(): ReactNode {
  const scope = useWorkbench((state) => state.scope);
  return (
    <Sheet title="Figures" lead="Each tool in the log, busiest first. Click a name or a bar to see its calls below.">
      <FiguresTable origin={scope} />
    </Sheet>
  );
}

export function FiguresTable({ origin }: { origin: string | null }): ReactNode {
  const { data, error } = useReply("Stats", { origin });
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  if (!data) return <Failure error={error} />;
  if (data.length === 0) return <p className="muted">No calls yet. Run a tool, and its figures appear here.</p>;
  return (
    <>
      <table className="card figures">
        <thead>
          <tr>
            {["Tool", "Calls", "Errors", "Median", "p95", "Over time"].map((column) => (
              <th key={column}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {data.slice(0, limit).map((stats) => (
            <tr key={`${stats.origin} ${stats.tool}`}>
              <td className="clip">
                <Button
                  look="link"
                  onClick={() => update({ filter: `${term("origin", stats.origin)} ${term("tool", stats.tool)}` })}
                >
                  <code className="clip">{stats.tool}</code>
                </Button>
                {!origin && <p className="faint small clip">{host(stats.origin)}</p>}
              </td>
              <td>{number(stats.calls)}</td>
              <td className={stats.errors > 0 ? "toned error" : "muted"}>{errorRate(stats)}</td>
              <td>{duration(stats.medianMs)}</td>
              <td>{duration(stats.p95Ms)}</td>
              <td>
                <Plot spans={stats.plot} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {data.length > limit && (
        <Button onClick={() => setLimit(limit * 3)}>Show more of {count(data.length, "tool")}</Button>
      )}
    </>
  );
}

export function ToolFigures({ stats }: { stats: ToolStats }): ReactNode {
  const figures = {
    [stats.calls === 1 ? "call" : "calls"]: number(stats.calls),
    errors: errorRate(stats),
    median: duration(stats.medianMs),
    p95: duration(stats.p95Ms),
  };
  return (
    <>
      <div className="tool-figures">
        {Object.entries(figures).map(([name, figure]) => (
          <p key={name} className="muted">
            <b>{figure}</b> {name}
          </p>
        ))}
      </div>
      <Plot spans={stats.plot} />
    </>
  );
}

function Plot({ spans }: { spans: Span[] }): ReactNode {
  const most = Math.max(1, ...spans.map(({ calls }) => calls));
  return (
    <div className="plot">
      {spans.map(({ start, calls, errors, filter }, index) => {
        const label = `${count(calls, "call")} and ${count(errors, "error")} from ${time(start)}`;
        return (
          <button
            key={index}
            type="button"
            disabled={calls === 0}
            title={label}
            aria-label={label}
            onClick={() => update({ filter })}
          >
            <i style={{ height: `${(100 * calls) / most}%` }}>
              <i style={{ height: `${(100 * errors) / Math.max(calls, 1)}%` }} />
            </i>
          </button>
        );
      })}
    </div>
  );
}
