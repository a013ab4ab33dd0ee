// Cases by runs.

import { useVirtualizer } from "@tanstack/react-virtual";
import { SearchX } from "lucide-react";
import { memo, useEffect, useEffectEvent, useMemo, useRef, type CSSProperties, type ReactNode } from "react";
import type { EvalCase } from "../api/types";
import { Button } from "../parts/Button";
import { Empty } from "../parts/Notice";
import { CAUSES, countCauses, RunCell } from "./Outcome";
import { Rate } from "./Rate";
import { fits, show, useView, type RunFilter } from "./view";

const ROW_HEIGHT = 33;

type Open = (at: number, run: number) => void;
type Props = { cases: EvalCase[]; runs: number; onOpen: Open };

export function Grid({ cases, runs, onOpen }: Props): ReactNode {
  const { search, filter, lastCase } = useView();
  const listed = useMemo(() => {
    const wanted = search.trim().toLowerCase();
    const matches = ({ name, prompt, runs }: EvalCase): boolean =>
      `${name}\n${prompt}`.toLowerCase().includes(wanted) && (!filter || runs.some((run) => fits(run, filter)));
    return cases.flatMap((it, at) => (matches(it) ? [at] : []));
  }, [cases, search, filter]);

  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: listed.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
  });
  const goBack = useEffectEvent(() => {
    const index = listed.indexOf(lastCase ?? -1);
    if (index >= 0) list.scrollToIndex(index, { align: "center" });
  });
  useEffect(() => goBack(), []);

  if (listed.length === 0) {
    const reset = <Button onClick={() => show({ search: "", filter: null })}>List all cases</Button>;
    return <Empty icon={SearchX} title="No case matches" actions={reset} />;
  }
  return (
    <div ref={scroller} className="scroll" style={{ "--runs": runs } as CSSProperties}>
      <ul className="virtual eval-grid" aria-label="Cases by runs" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const at = listed[index]!;
          return (
            <li key={at} ref={list.measureElement} data-index={index} style={{ top: start }}>
              <Row at={at} row={cases[at]!} runs={runs} filter={filter} onOpen={onOpen} />
            </li>
          );
        })}
      </ul>
    </div>
  );
}

type RowProps = { at: number; row: EvalCase; runs: number; filter: RunFilter | null; onOpen: Open };

/** The name is the row's one tab stop. It opens the most telling run, from which the others are a key away. */
const Row = memo(function Row({ at, row, runs, filter, onOpen }: RowProps): ReactNode {
  const byIndex = new Map(row.runs.map((run) => [run.index, run]));
  const first = row.runs.find((run) => (filter ? fits(run, filter) : !run.passed)) ?? row.runs[0];
  const causes = countCauses(row.runs).map(([cause, count]) => `${count} ${CAUSES[cause][1]}`);
  return (
    <>
      <button
        type="button"
        className="clip"
        title={row.prompt || row.name}
        disabled={!first}
        onClick={() => onOpen(at, first!.index)}
      >
        {row.name}
      </button>
      {row.skipped ? (
        <span className="faint clip skipped" title={row.skipped}>
          {row.skipped}
        </span>
      ) : (
        <>
          <span className="run-cells">
            {Array.from({ length: runs }, (_, index) => {
              const run = byIndex.get(index);
              if (!run) return <span key={index} className="run-cell" />;
              const open = (): void => onOpen(at, index);
              return <RunCell key={index} run={run} tabIndex={-1} data-aside={!fits(run, filter)} onClick={open} />;
            })}
          </span>
          <Rate passRate={row.passRate} interval={row.interval} />
          <span className="muted clip causes" title={causes.join(", ")}>
            {causes.join(", ")}
          </span>
        </>
      )}
    </>
  );
});
