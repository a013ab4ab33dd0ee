import { useVirtualizer } from "@tanstack/react-virtual";
import { FlaskConical, SearchX } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useRef, type ReactNode } from "react";
import type { Source } from "../api/checks";
import type { CaseOutline } from "../api/types";
import { Button } from "../parts/Button";
import { Segments } from "../parts/Choice";
import { Empty } from "../parts/Notice";
import { SearchBox } from "../parts/SearchBox";
import { CaseRow } from "./CaseRow";
import { useIsBusy } from "./jobs";
import { caseKey, useResults } from "./results";
import { show, useView } from "./view";

const ROW_HEIGHT = 50;

export function CaseFilter(): ReactNode {
  const { search, onlyFailed } = useView();
  return (
    <div className="row case-filter">
      <SearchBox label="Search cases" placeholder="Search" value={search} onChange={(search) => show({ search })} />
      <Segments
        label="Cases to list"
        value={onlyFailed}
        onChange={() => show({ onlyFailed: !onlyFailed })}
        options={[{ value: true, label: "Failed", title: "List only the cases that failed" }]}
      />
    </div>
  );
}

export function Cases({ source, cases, canRun }: { source: Source; cases: CaseOutline[]; canRun: boolean }): ReactNode {
  const { search, onlyFailed, lastCase } = useView();
  const results = useResults((results) => (onlyFailed ? results.cases : null));
  const only = useResults(({ run }) => run?.only);
  const isBusy = useIsBusy();
  const listed = useMemo(() => {
    const wanted = search.trim().toLowerCase();
    const matches = ({ name, tools, id }: CaseOutline): boolean =>
      [name, id.suite, ...tools].some((text) => text.toLowerCase().includes(wanted));
    // A case that is run again stays in the list, so that its new result is seen.
    const hasFailed = (key: string): boolean =>
      !results || results.get(key)?.report?.status === "failed" || key === (only && caseKey(only));
    return cases.filter((it) => matches(it) && hasFailed(caseKey(it)));
  }, [cases, search, results, only]);

  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer(
    useMemo(
      () => ({
        count: listed.length,
        getScrollElement: () => scroller.current,
        getItemKey: (index: number) => caseKey(listed[index]!),
        estimateSize: () => ROW_HEIGHT,
        overscan: 6,
      }),
      [listed],
    ),
  );
  const goBack = useEffectEvent(() => {
    const index = listed.findIndex((it) => caseKey(it) === lastCase);
    if (index >= 0) list.scrollToIndex(index, { align: "center" });
  });
  useEffect(() => goBack(), []);

  if (cases.length === 0) {
    return (
      <Empty icon={FlaskConical} title="No cases yet">
        Open the app and call its tools. Then select the calls in the log, choose “Save as test”, and name that file
        under <code>suites</code> in the project file.
      </Empty>
    );
  }
  if (listed.length === 0) {
    const reset = <Button onClick={() => show({ search: "", onlyFailed: false })}>List all cases</Button>;
    return <Empty icon={SearchX} title={search ? "No case matches" : "No failed cases to list"} actions={reset} />;
  }
  return (
    <div ref={scroller} className="scroll">
      <ul className="virtual cases" aria-label="Cases" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ key, index, start }) => {
          const outline = listed[index]!;
          const startsSuite = source.kind === "project" && outline.id.suite !== listed[index - 1]?.id.suite;
          return (
            <li key={key} ref={list.measureElement} data-index={index} style={{ top: start }}>
              {startsSuite && <h2 className="suite-name clip">{outline.id.suite}</h2>}
              <CaseRow source={source} outline={outline} canRun={canRun && !isBusy} />
            </li>
          );
        })}
      </ul>
    </div>
  );
}
