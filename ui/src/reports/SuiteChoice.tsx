import { save } from "@tauri-apps/plugin-dialog";
import { FilePlus, FolderOpen } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../parts/Button";
import { attempt } from "../state/toasts";
import { chooseJson, fileName } from "./transfers";

type Props = { path: string; onChange: (path: string) => void; disabled?: boolean };

/** The suite that cases are added to, which may be a new one. */
export function SuiteChoice({ path, onChange, disabled }: Props): ReactNode {
  const choose = (choice: Promise<string | null>): void => attempt(choice.then((chosen) => chosen && onChange(chosen)));
  return (
    <div className="row">
      <span className={`grow clip ${path ? "" : "muted"}`} title={path}>
        {path ? fileName(path) : "No suite chosen"}
      </span>
      <Button icon={FolderOpen} disabled={disabled} onClick={() => choose(chooseJson("Choose a suite"))}>
        Choose a suite…
      </Button>
      <Button
        icon={FilePlus}
        disabled={disabled}
        onClick={() => choose(save({ title: "Save a new suite", defaultPath: "evals.json" }))}
      >
        New suite…
      </Button>
    </div>
  );
}
