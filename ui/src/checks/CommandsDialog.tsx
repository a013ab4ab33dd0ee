import type { ReactNode } from "react";
import { Revealed } from "../ask/hidden";
import { Button } from "../parts/Button";
import { firstClick } from "../parts/clicks";
import { Dialog } from "../parts/Dialog";
import { Part } from "../parts/Layout";
import { Notice } from "../parts/Notice";
import { useJobs } from "./jobs";

export function CommandsDialog(): ReactNode {
  const question = useJobs((jobs) => jobs.question);
  const agreed = useJobs((jobs) => jobs.agreed);
  if (!question) return null;
  const { folder, server, browserArgs } = question.commands;
  const agree = (): void => question.answer(true);
  return (
    <Dialog
      title="Run this project's commands?"
      onSubmit={agree}
      onCancel={() => question.answer(false)}
      action={
        <Button look="primary" onClick={firstClick(agree)}>
          Agree and run
        </Button>
      }
    >
      {agreed?.folder === folder && <Notice tone="warning">They have changed since you agreed.</Notice>}
      <p className="muted">They run with your permissions, so agree only if you trust the project.</p>
      {server !== null && <Shown title="Server command, unless the server is running" texts={[server]} />}
      {browserArgs.length > 0 && <Shown title="Browser arguments, which can start programs" texts={browserArgs} />}
      <Shown title="Folder" texts={[folder]} />
    </Dialog>
  );
}

function Shown({ title, texts }: { title: string; texts: string[] }): ReactNode {
  return (
    <Part title={title}>
      <div className="card card-head">
        {texts.map((text, index) => (
          <pre key={index}>
            <Revealed text={text} />
          </pre>
        ))}
      </div>
    </Part>
  );
}
