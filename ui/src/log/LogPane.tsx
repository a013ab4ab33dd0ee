import { keepPreviousData } from "@tanstack/react-query";
import { Download, FlaskConical, ScrollText, SearchX, Trash2, Upload } from "lucide-react";
import type { ReactNode } from "react";
import { useReply } from "../api/queries";
import { count, number } from "../format";
import { Button, IconButton } from "../parts/Button";
import { Empty } from "../parts/Notice";
import { importReport, saveAsTest } from "../reports/transfers";
import { openDialog, update, useLogFilter, useWorkbench } from "../state/workbench";
import { FilterBox } from "./FilterBox";
import { LogTable } from "./LogTable";
import "./log.css";

const COUNTED_AT_MOST = 10_000;

export function LogPane(): ReactNode {
  const filter = useLogFilter();
  const typed = useWorkbench((state) => state.filter.trim());
  const marked = useWorkbench((state) => state.marked);
  const empty = typed ? (
    <Empty
      icon={SearchX}
      title="No calls match"
      actions={<Button onClick={() => update({ filter: "" })}>Clear the filter</Button>}
    />
  ) : (
    <Empty icon={ScrollText} title="No calls yet">
      Run a tool above. Calls by agents and by the page itself arrive here too.
    </Empty>
  );
  return (
    <section className="pane log" aria-label="Log">
      <div className="bar">
        <h2>Log</h2>
        <FilterBox />
        <Total filter={filter} />
        <span className="grow" />
        {marked.length > 1 && (
          <Button look="quiet" icon={FlaskConical} onClick={() => saveAsTest(marked)}>
            Save {marked.length} as test
          </Button>
        )}
        <IconButton icon={Upload} label="Export a report" onClick={() => openDialog({ kind: "export" })} />
        <IconButton icon={Download} label="Import a report" onClick={importReport} />
        <IconButton icon={Trash2} label="Delete the listed calls" onClick={() => openDialog({ kind: "forget" })} />
      </div>
      <LogTable filter={filter} empty={empty} />
    </section>
  );
}

function Total({ filter }: { filter: string }): ReactNode {
  const { data } = useReply("Count", { filter, atMost: COUNTED_AT_MOST }, { placeholderData: keepPreviousData });
  if (data === undefined) return null;
  return (
    <span className="muted nowrap">{data < COUNTED_AT_MOST ? count(data, "call") : `${number(data)}+ calls`}</span>
  );
}
