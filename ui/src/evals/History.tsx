import { FolderOpen, LoaderCircle, Save, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useIsBusy } from "../checks/jobs";
import { count, time } from "../format";
import { IconButton } from "../parts/Button";
import { Menu } from "../parts/Menu";
import { openReport, saveReport } from "./jobs";
import { percent } from "./Rate";
import { forget, useEvals, type Eval } from "./results";
import { showEval, useView } from "./view";

function edits({ basis }: Eval): string[] {
  const edited = Object.keys(basis?.overrides ?? {}).length;
  return edited > 0 ? [count(edited, "edit")] : [];
}

export const evalName = (it: Eval): string => [`#${it.id} ${it.report.model}`, ...edits(it)].join(", ");

export function History(): ReactNode {
  const [evals, isBusy] = [useEvals(), useIsBusy()];
  const shown = useView((view) => view.shown);
  return (
    <section className="history">
      <div className="row">
        <h2 className="caption grow">Results</h2>
        <IconButton icon={FolderOpen} label="Open a saved report" disabled={isBusy} onClick={openReport} />
      </div>
      {evals.length === 0 && <p className="faint">Each eval is listed here until the window closes.</p>}
      <ul aria-label="Results">
        {evals.map((it) => (
          <li key={it.id} className={`line ${it.id === shown ? "selected" : ""}`}>
            <button type="button" className="row grow" aria-current={it.id === shown} onClick={() => showEval(it.id)}>
              <span className="grow">
                <p className="clip">
                  #{it.id} {it.report.model}
                </p>
                <p className="clip faint small">{[time(it.startedAt), ...edits(it), it.note].join(" · ")}</p>
              </span>
              {it.progress ? <LoaderCircle className="spinner" /> : <b>{percent(it.report.passRate)}</b>}
            </button>
            {!it.progress && (
              <Menu
                label={`Save or remove #${it.id}`}
                items={[
                  { label: "Save the report…", icon: Save, run: () => saveReport(it.id) },
                  { label: "Remove", icon: Trash2, run: () => forget(it.id) },
                ]}
              />
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
