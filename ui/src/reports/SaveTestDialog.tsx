import { useMutation } from "@tanstack/react-query";
import { save } from "@tauri-apps/plugin-dialog";
import { FilePlus, FolderOpen } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "../parts/Button";
import { Dialog, Modal } from "../parts/Dialog";
import { Failure, Notice } from "../parts/Notice";
import { usePreferences } from "../state/preferences";
import { attempt } from "../state/toasts";
import { closeDialog, type TestSource } from "../state/workbench";
import { addTest, chooseJson, fileName } from "./transfers";

const TITLE = "Save as test";

export function SaveTestDialog({ source }: { source: TestSource }): ReactNode {
  const [name, setName] = useState("title" in source ? source.title : "");
  const [path, setPath] = useState(usePreferences.getState().suitePath);
  const [errors, setErrors] = useState(false);
  const saving = useMutation({ mutationFn: () => addTest(source, path, name, errors) });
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
      {"calls" in source ? (
        <>
          <label className="row">
            <input type="checkbox" checked={errors} onChange={(event) => setErrors(event.target.checked)} />
            Take failed calls too, and expect their errors
          </label>
          <p className="muted">The suite keeps its cases. Each load or route that you went to starts a new one.</p>
        </>
      ) : (
        <p className="muted">The suite keeps its cases. The new one has your prompts, and expects the model's calls.</p>
      )}
      <Failure error={saving.error} />
    </Dialog>
  );
}

export function SavedTestDialog({ title, notes }: { title: string; notes: string[] }): ReactNode {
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
