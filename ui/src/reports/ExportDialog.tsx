import { useState, type ReactNode } from "react";
import { useReply } from "../api/queries";
import type { ReportFormat } from "../api/types";
import { count } from "../format";
import { Button } from "../parts/Button";
import { Segments } from "../parts/Choice";
import { Dialog } from "../parts/Dialog";
import { Failure } from "../parts/Notice";
import { attempt } from "../state/toasts";
import { useLogFilter, useWorkbench } from "../state/workbench";
import { exportCalls } from "./transfers";

const FORMATS: [ReportFormat, string, string][] = [
  ["html", "HTML", "One file to read, print or send"],
  ["md", "Markdown", "Sized for a bug report"],
  ["json", "JSON", "Can be imported and replayed"],
  ["jsonl", "JSON Lines", "The same, a call a line"],
  ["csv", "CSV", "For a spreadsheet"],
  ["evals", "Test suite", "An evals.json that repeats these calls"],
];

export function ExportDialog(): ReactNode {
  const filter = useLogFilter();
  const marked = useWorkbench((state) => state.marked);
  const { data: matching, error } = useReply("Count", { filter });
  const [format, setFormat] = useState<ReportFormat>("html");
  const [which, setWhich] = useState<"all" | "marked">(marked.length > 1 ? "marked" : "all");
  const [redact, setRedact] = useState(true);
  const all = `${filter ? "The current filter" : "The whole log"}: ${matching === undefined ? "…" : count(matching, "call")}`;
  const calls = which === "marked" ? { filter: "", ids: marked } : { filter };
  return (
    <Dialog
      title="Export a report"
      onSubmit={() => attempt(exportCalls({ ...calls, format, keepSecrets: !redact }))}
      action={
        <Button type="submit" look="primary" disabled={which === "all" && !matching}>
          Save as…
        </Button>
      }
    >
      {marked.length === 0 ? (
        <p className="muted" title={filter}>
          {all}
        </p>
      ) : (
        <Segments
          label="Calls to export"
          value={which}
          onChange={setWhich}
          options={[
            { value: "all", title: filter, label: all },
            { value: "marked", label: `Selected: ${count(marked.length, "call")}` },
          ]}
        />
      )}
      <div className="card" role="radiogroup" aria-label="Format">
        {FORMATS.map(([value, name, purpose]) => (
          <label key={value} className="row">
            <input type="radio" name="format" checked={format === value} onChange={() => setFormat(value)} />
            <b className="grow">{name}</b>
            <span className="muted">{purpose}</span>
          </label>
        ))}
      </div>
      <label className="row">
        <input type="checkbox" checked={redact} onChange={(event) => setRedact(event.target.checked)} />
        Redact passwords, tokens and card numbers
      </label>
      <Failure error={error} />
    </Dialog>
  );
}
