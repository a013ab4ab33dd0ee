import { useVirtualizer } from "@tanstack/react-virtual";
import { Globe, Plug, Plus, SearchX, Sparkles, Stethoscope } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { usePages, useStatus, useTools } from "../api/queries";
import { openDemo } from "../connect/demo";
import { diagnose } from "../page/actions";
import { Button } from "../parts/Button";
import { Menu } from "../parts/Menu";
import { Empty } from "../parts/Notice";
import { SearchBox } from "../parts/SearchBox";
import { findTool, openDialog, useWorkbench } from "../state/workbench";
import { BrowserLine, OriginLine, PageLine, ToolLine } from "./Lines";
import { outline, type Line } from "./outline";
import "./sidebar.css";

const HEIGHTS = { browser: 30, page: 30, origin: 42, tool: 26 };

/** Arrows walk through the pages and tools, and show each. */
function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("input, [data-stop]")];
  const at = stops.indexOf(event.target as HTMLElement);
  const next = step && at >= 0 && stops[at + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.click();
}

export function Sidebar(): ReactNode {
  const [browsers, pages, tools] = [useStatus()?.browsers, usePages(), useTools()];
  const scope = useWorkbench((state) => state.scope);
  const selection = useWorkbench((state) => (state.section === "inspect" ? state.selection : null));
  const [search, setSearch] = useState("");
  const [folded, setFolded] = useState<string[]>([]);
  const lines = useMemo(
    () => outline(browsers ?? [], pages, tools, { scope, search: search.trim(), folded }),
    [browsers, pages, tools, scope, search, folded],
  );
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer(
    useMemo(
      () => ({
        count: lines.length,
        getScrollElement: () => scroller.current,
        getItemKey: (index: number) => lines[index]!.key,
        estimateSize: (index: number) => HEIGHTS[lines[index]!.kind],
        overscan: 8,
      }),
      [lines],
    ),
  );
  const selectedTool = selection?.kind === "tool" && findTool(tools, selection.address);

  const selectedAt = lines.findIndex((line) =>
    line.kind === "tool" ? line.tool === selectedTool : selection?.kind === "page" && line.key === selection.id,
  );
  const selectedKey = lines[selectedAt]?.key;
  const reveal = useEffectEvent(() => list.scrollToIndex(selectedAt));
  useEffect(() => {
    if (selectedKey) reveal();
  }, [selectedKey, search]);

  function draw(line: Line): ReactNode {
    if (line.kind === "browser") return <BrowserLine browser={line.browser} />;
    if (line.kind === "origin") return <OriginLine origin={line.origin} tools={line.tools} />;
    if (line.kind === "tool") return <ToolLine tool={line.tool} selected={line.tool === selectedTool} />;
    const { id } = line.page;
    const isFolded = folded.includes(id);
    const onFold = (): void => setFolded(isFolded ? folded.filter((other) => other !== id) : [...folded, id]);
    return (
      <PageLine
        page={line.page}
        selected={selection?.kind === "page" && selection.id === id}
        folded={isFolded}
        onFold={onFold}
      />
    );
  }

  const nothing = !lines.some((line) => line.kind === "page");
  return (
    <nav className="pane sidebar" aria-label="Pages and tools" onKeyDown={onKeyDown}>
      <div className="bar">
        <SearchBox label="Search tools" data-command="search" value={search} onChange={setSearch} />
        <Menu
          label="Add a page or a browser"
          icon={Plus}
          items={[
            { label: "Open a URL…", icon: Globe, run: () => openDialog({ kind: "open" }) },
            { label: "Attach to a browser…", icon: Plug, run: () => openDialog({ kind: "attach" }) },
            { label: "Try the demo", icon: Sparkles, run: openDemo },
          ]}
        />
      </div>
      <div ref={scroller} className="scroll pane">
        <div className="virtual" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ key, index, start, size }) => (
            <div key={key} style={{ top: start, height: size }}>
              {draw(lines[index]!)}
            </div>
          ))}
        </div>
        {nothing && search && (
          <Empty
            icon={SearchX}
            title="No tools match"
            actions={<Button onClick={() => setSearch("")}>Clear the search</Button>}
          />
        )}
        {nothing && !search && (
          <Empty icon={Globe} title={scope ? "No open page of this origin" : "No pages"}>
            Open pages are listed here with their tools.
          </Empty>
        )}
      </div>
      {pages.length > 0 && (
        <Button look="quiet" icon={Stethoscope} onClick={diagnose}>
          Why is my tool missing?
        </Button>
      )}
    </nav>
  );
}
