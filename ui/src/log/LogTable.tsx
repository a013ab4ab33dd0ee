import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDownToLine } from "lucide-react";
import {
  useLayoutEffect,
  useRef,
  useState,
  type CSSProperties,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
} from "react";
import { Button } from "../parts/Button";
import { Failure } from "../parts/Notice";
import { select, update, useWorkbench } from "../state/workbench";
import { COLUMNS, LogRow } from "./LogRow";
import { useLoadedRows } from "./rows";

const ROW_HEIGHT = 26;
/** More is loaded when the view comes this near to an end of what is loaded. */
const MARGIN_ROWS = 50;
const OLDEST = 1;

export function LogTable({ filter, empty }: { filter: string; empty: ReactNode }): ReactNode {
  // No anchor means following the tail. A new filter starts there too.
  const [position, setPosition] = useState<{ filter: string; anchor: number | null }>({ filter, anchor: null });
  const anchor = position.filter === filter ? position.anchor : null;
  const setAnchor = (anchor: number | null): void => setPosition({ filter, anchor });
  const { data, error, isPlaceholderData } = useLoadedRows(filter, anchor);
  const { rows, older, newer } = data ?? { rows: [], older: false, newer: false };
  const marked = useWorkbench((state) => state.marked);
  const current = marked.at(-1);

  const scroller = useRef<HTMLDivElement>(null);
  const top = useRef({ id: OLDEST, offset: 0 });
  /** The position that we last scrolled to. Its event may come late, and must not count as the user scrolling. */
  const placed = useRef(0);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 4,
  });

  useLayoutEffect(() => {
    if (!scroller.current || !data || isPlaceholderData) return;
    const index = anchor === null ? data.rows.length : data.rows.findIndex(({ id }) => id >= top.current.id);
    scroller.current.scrollTop = index * ROW_HEIGHT + top.current.offset;
    placed.current = scroller.current.scrollTop;
  }, [data, anchor, isPlaceholderData]);

  useLayoutEffect(() => {
    if (anchor !== null) return;
    const resizes = new ResizeObserver(([entry]) => {
      entry!.target.scrollTo(0, entry!.target.scrollHeight);
      placed.current = entry!.target.scrollTop;
    });
    resizes.observe(scroller.current!);
    return () => resizes.disconnect();
  }, [anchor]);

  function onScroll(): void {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current!;
    const first = rows[Math.floor(scrollTop / ROW_HEIGHT)];
    if (!first || (isPlaceholderData && (anchor === OLDEST || anchor === null))) return;
    if (anchor === null && scrollTop >= placed.current) return;
    top.current = { id: first.id, offset: scrollTop % ROW_HEIGHT };
    const [above, below] = [scrollTop / ROW_HEIGHT, (scrollHeight - clientHeight - scrollTop) / ROW_HEIGHT];
    const nearAnEnd = (older && above < MARGIN_ROWS) || (newer && below < MARGIN_ROWS);
    if (below < 0.2 && !newer) setAnchor(null);
    else if (anchor === null || (nearAnEnd && !isPlaceholderData)) setAnchor(first.id);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const at = rows.findIndex(({ id }) => id === current);
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step) {
      const { scrollTop, clientHeight } = scroller.current!;
      const index = at < 0 ? Math.floor((scrollTop + clientHeight) / ROW_HEIGHT) - 1 : at + step;
      const row = rows[Math.min(index, rows.length - 1)];
      if (row) choose(row.id, event);
      list.scrollToIndex(index);
    } else if (event.key === "Home") {
      top.current = { id: OLDEST, offset: 0 };
      setAnchor(OLDEST);
      if (anchor === OLDEST) list.scrollToOffset(0);
    } else if (event.key === "End") setAnchor(null);
    else return;
    event.preventDefault();
  }

  function choose(id: number, { shiftKey, ctrlKey, metaKey }: MouseEvent | KeyboardEvent): void {
    const others = marked.filter((other) => other !== id);
    if (shiftKey && current !== undefined) {
      const between = rows.map((row) => row.id).filter((other) => (other - id) * (other - current) < 0);
      update({ marked: [...new Set([...others, ...between, id])] });
    } else if (ctrlKey || metaKey) update({ marked: others.length < marked.length ? others : [...marked, id] });
    else select({ kind: "call", id });
  }

  const longest = Math.max(1, ...rows.map((row) => row.durationMs ?? 0));
  const widths = { "--number": `${`#${rows.at(-1)?.id ?? ""}`.length * 8}px` } as CSSProperties;
  return (
    <div className="pane log-table" style={widths}>
      <div className="log-row log-head" aria-hidden>
        {COLUMNS.map((column) => (
          <span key={column} className={column.toLowerCase()}>
            {column}
          </span>
        ))}
      </div>
      <div
        ref={scroller}
        className="scroll"
        role="listbox"
        aria-label="Calls"
        data-command="log"
        aria-multiselectable
        aria-activedescendant={current === undefined ? undefined : `call-${current}`}
        tabIndex={0}
        onScroll={onScroll}
        onKeyDown={onKeyDown}
      >
        <div className="virtual" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const row = rows[index]!;
            return (
              <div
                key={row.id}
                id={`call-${row.id}`}
                role="option"
                aria-selected={marked.includes(row.id)}
                className="log-row"
                style={{ top: start }}
                onClick={(event) => choose(row.id, event)}
              >
                <LogRow row={row} longest={longest} />
              </div>
            );
          })}
        </div>
      </div>
      {rows.length === 0 && <div className="log-cover">{error ? <FilterError error={error} /> : data && empty}</div>}
      {anchor !== null && (
        <div className="follow">
          <Button icon={ArrowDownToLine} onClick={() => setAnchor(null)}>
            Follow the latest
          </Button>
        </div>
      )}
    </div>
  );
}

/** A term that can still be completed is not wrong yet, so while completions are open the styles show the hint. */
function FilterError({ error }: { error: unknown }): ReactNode {
  return (
    <>
      <Failure error={error} />
      <p className="empty muted unfinished">Type on, or press Tab to complete.</p>
    </>
  );
}
