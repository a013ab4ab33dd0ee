import type { ReactNode } from "react";
import type { Commands } from "../api/checks";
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
  const { commands, recipient } = question;
  const agree = (): void => question.answer(true);
  return (
    <Dialog
      title={commands ? "Run this project's commands?" : "Use this project's model?"}
      onSubmit={agree}
      onCancel={() => question.answer(false)}
      action={
        <Button look="primary" onClick={firstClick(agree)}>
          Agree and run
        </Button>
      }
    >
      {commands && <ShownCommands commands={commands} hasChanged={agreed?.folder === commands.folder} />}
      {recipient && (
        <Shown
          title="Model that gets the cases' messages, the app's tools and their results"
          texts={[recipient.model, recipient.address]}
        />
      )}
    </Dialog>
  );
}

function ShownCommands({ commands, hasChanged }: { commands: Commands; hasChanged: boolean }): ReactNode {
  const { folder, server, browserArgs } = commands;
  return (
    <>
      {hasChanged && <Notice tone="warning">They have changed since you agreed.</Notice>}
      <p className="muted">They run with your permissions, so agree only if you trust the project.</p>
      {server !== null && <Shown title="Server command, unless the server is running" texts={[server]} />}
      {browserArgs.length > 0 && <Shown title="Browser arguments, which can start programs" texts={browserArgs} />}
      <Shown title="Folder" texts={[folder]} />
    </>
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
