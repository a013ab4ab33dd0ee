import { useMutation } from "@tanstack/react-query";
import { save } from "@tauri-apps/plugin-dialog";
import { FilePlus, FolderOpen } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Exported } from "../api/types";
import { count } from "../format";
import { Button } from "../parts/Button";
import { Dialog, Modal } from "../parts/Dialog";
import { Failure, Notice } from "../parts/Notice";
import { usePreferences } from "../state/preferences";
import { attempt, tell } from "../state/toasts";
import { closeDialog, type ChosenCalls } from "../state/workbench";
import { chooseJson, exportTo, fileName } from "./transfers";

const TITLE = "Save as test";

const summary = ({ calls }: Exported, path: string): string => `Saved ${count(calls, "call")} to ${fileName(path)}`;

export function SaveTestDialog({ calls }: { calls: ChosenCalls }): ReactNode {
  const [name, setName] = useState("");
  const [path, setPath] = useState(usePreferences.getState().suitePath);
  const [errors, setErrors] = useState(false);
  const saving = useMutation({
    mutationFn: () => exportTo({ ...calls, path, format: "evals", suite: { name, errors, append: true } }),
    onSuccess(exported) {
      usePreferences.setState({ suitePath: path, suiteUrl: exported.url ?? "" });
      if (exported.notes) return;
      closeDialog();
      tell(summary(exported, path));
    },
  });
  if (saving.data?.notes) return <Saved title={summary(saving.data, path)} notes={saving.data.notes} />;

  const choose = (choice: Promise<string | null>): void => attempt(choice.then((chosen) => chosen && setPath(chosen)));
  return (
    <Dialog
      title={TITLE}
      onSubmit={() => saving.mutate()}
      action={
        <Button type="submit" look="primary" disabled={!path} busy={saving.isPending}>
          Add to the suite
        </Button>
      }
    >
      <input
        data-autofocus
        aria-label="Name of the case"
        placeholder="What it shows, such as “A mug can be bought”"
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <div className="row">
        <span className={`grow clip ${path ? "" : "muted"}`} title={path}>
          {path ? fileName(path) : "No suite chosen"}
        </span>
        <Button icon={FolderOpen} onClick={() => choose(chooseJson("Choose a suite"))}>
          Choose a suite…
        </Button>
        <Button icon={FilePlus} onClick={() => choose(save({ title: "Save a new suite", defaultPath: "evals.json" }))}>
          New suite…
        </Button>
      </div>
      <label className="row">
        <input type="checkbox" checked={errors} onChange={(event) => setErrors(event.target.checked)} />
        Take failed calls too, and expect their errors
      </label>
      <p className="muted">The suite keeps its cases. Each load or route that you went to starts a new one.</p>
      <Failure error={saving.error} />
    </Dialog>
  );
}

function Saved({ title, notes }: { title: string; notes: string[] }): ReactNode {
  return (
    <Modal label={TITLE}>
      <form onSubmit={(event) => (event.preventDefault(), closeDialog())}>
        <h2>{title}</h2>
        <div className="dialog-body">
          {notes.map((note) => (
            <Notice key={note} tone="info">
              {note}
            </Notice>
          ))}
        </div>
        <footer>
          <Button type="submit" look="primary" data-autofocus>
            Done
          </Button>
        </footer>
      </form>
    </Modal>
  );
}
