import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { Button } from "../parts/Button";
import { Dialog, DoneDialog } from "../parts/Dialog";
import { Failure, Notice } from "../parts/Notice";
import { usePreferences } from "../state/preferences";
import { closeDialog, type TestSource } from "../state/workbench";
import { SuiteChoice } from "./SuiteChoice";
import { addTest } from "./transfers";

const TITLE = "Save as test";

export function SaveTestDialog({ source }: { source: TestSource }): ReactNode {
  const [name, setName] = useState("title" in source ? source.title : "");
  const [path, setPath] = useState(usePreferences.getState().suitePath);
  const [errors, setErrors] = useState(false);
  const saving = useMutation({ mutationFn: () => addTest(source, path, name, errors) });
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
      <SuiteChoice path={path} onChange={setPath} />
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
    <DoneDialog label={TITLE} title={title} onClose={closeDialog}>
      {notes.map((note) => (
        <Notice key={note} tone="info">
          {note}
        </Notice>
      ))}
    </DoneDialog>
  );
}
