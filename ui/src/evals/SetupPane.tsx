import { FileJson, Sparkles } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Source } from "../api/checks";
import { SourceMenu, SuiteUrl } from "../checks/Head";
import { sourceName } from "../checks/source";
import { count } from "../format";
import { ModelPicker } from "../models/ModelPicker";
import { Button } from "../parts/Button";
import { Segments } from "../parts/Choice";
import { Part } from "../parts/Layout";
import { chooseJson, fileName } from "../reports/transfers";
import { attempt } from "../state/toasts";
import { History } from "./History";
import { draftCases } from "./jobs";
import { useSetup } from "./setup";
import { show } from "./view";

const MAX_RUNS = 100;
const MAX_WORKERS = 32;

export function SetupPane({ source }: { source: Source | null }): ReactNode {
  const { runs, workers } = useSetup();
  return (
    <aside className="scroll stack eval-setup" aria-label="Set-up">
      <Part title="Cases">
        <div className="row">
          <span className="clip grow" title={source?.path}>
            {source ? <b>{sourceName(source)}</b> : <span className="muted">No project or suite</span>}
          </span>
          <SourceMenu source={source} more={[{ label: "Draft cases…", icon: Sparkles, run: draftCases }]} />
        </div>
      </Part>
      <ToolsFrom isProject={source?.kind === "project"} />
      <Part title="Model">
        <ModelPicker />
        <div className="row">
          <Count
            label="Runs a case"
            value={runs}
            max={MAX_RUNS}
            onChange={(runs) => runs && useSetup.setState({ runs })}
          />
          <Count
            label="At once"
            value={workers}
            max={MAX_WORKERS}
            onChange={(workers) => useSetup.setState({ workers })}
          />
        </div>
      </Part>
      <History />
    </aside>
  );
}

function ToolsFrom({ isProject }: { isProject: boolean }): ReactNode {
  const { toolsFrom, toolsFile, overrides } = useSetup();
  const edited = Object.keys(overrides).length;
  const choose = (): void =>
    attempt(chooseJson("Choose a tools file").then((toolsFile) => toolsFile && useSetup.setState({ toolsFile })));
  return (
    <Part title="Tools">
      <Segments<typeof toolsFrom>
        label="Where the tools come from"
        value={toolsFrom}
        onChange={(toolsFrom) => useSetup.setState({ toolsFrom })}
        options={[
          {
            value: "page",
            label: isProject ? "The app" : "A live page",
            title: "Calls really run, in a hidden browser",
          },
          { value: "file", label: "A tools file", title: "A call gets its case's mockOutput" },
        ]}
      />
      {toolsFrom === "page" && !isProject && <SuiteUrl />}
      {toolsFrom === "file" && (
        <Button icon={FileJson} title={toolsFile} onClick={choose}>
          <span className="clip">{toolsFile ? fileName(toolsFile) : "Choose a tools file…"}</span>
        </Button>
      )}
      {edited > 0 && (
        <Button look="link" onClick={() => show({ tab: "Tools", open: null })}>
          With your edits of {count(edited, "tool")}
        </Button>
      )}
    </Part>
  );
}

type CountProps = { label: string; value: number | null; max: number; onChange: (value: number | null) => void };

/** An empty field gives null, and shows its value again once it is left. */
function Count({ label, value, max, onChange }: CountProps): ReactNode {
  const [isEmpty, setEmpty] = useState(false);
  function type(text: string): void {
    const typed = Number(text.replace(/\D/g, ""));
    setEmpty(typed === 0);
    onChange(Math.min(typed, max) || null);
  }
  return (
    <label className="row muted nowrap">
      {label}
      <input
        aria-label={label}
        inputMode="numeric"
        title={`From 1 to ${max}`}
        value={isEmpty ? "" : (value ?? "")}
        placeholder={value === null ? "auto" : undefined}
        onChange={(event) => type(event.target.value)}
        onBlur={() => setEmpty(false)}
      />
    </label>
  );
}
