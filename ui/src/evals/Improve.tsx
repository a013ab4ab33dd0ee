import { useQuery } from "@tanstack/react-query";
import { Copy, Pencil, WandSparkles } from "lucide-react";
import type { ReactNode } from "react";
import { planImprove } from "../api/evals";
import { messageOf } from "../api/service";
import type { ImproveEvent, ImproveOutcome, ImproveReport, ImproveStage } from "../api/types";
import { useIsBusy } from "../checks/jobs";
import { Mark } from "../checks/Mark";
import { count, number } from "../format";
import { useModel } from "../models/useModel";
import { Button } from "../parts/Button";
import { Diff } from "../parts/Diff";
import { Part } from "../parts/Layout";
import { Notice, type Tone } from "../parts/Notice";
import { copy } from "../state/toasts";
import { Names, SideBySide } from "./Compare";
import { improve, useWork } from "./jobs";
import { placeOf, useJob, useSetup } from "./setup";
import { replaceEdits } from "./Tools";
import { show } from "./view";

const STAGES: Record<ImproveStage, string> = {
  findingFailures: "Find the failures",
  proposing: "Have the model propose other words",
  measuringOld: "Measure the old words on cases that the proposal never saw",
  measuringNew: "Measure the new words on the same cases",
};
const TONES: Partial<Record<ImproveOutcome, Tone>> = { better: "ok", failed: "error" };

export function Improve({ version }: { version: string }): ReactNode {
  const [{ choice: model }, job] = [useModel(), useJob()];
  const { doing, improving, improved } = useWork();
  const isBusy = useIsBusy();
  const plan = useQuery({ queryKey: ["planImprove", job, version], queryFn: () => planImprove(job) });
  const isImproving = doing === "improve";
  const start = (
    <Button
      icon={WandSparkles}
      disabled={!placeOf(job) || !model || isBusy}
      busy={isImproving}
      onClick={() => improve(model!)}
    >
      {improved ? "Improve again" : "Start improving"}
    </Button>
  );
  return (
    <div className="scroll padded stack loose" aria-label="Improve">
      {improved ? (
        <Outcome report={improved} />
      ) : (
        <Part title="Have the model improve the definitions">
          <Stages now={isImproving ? improving : null} />
          <p className="muted">
            It starts from the page's own words, and gives you the change only if it is really better.
          </p>
        </Part>
      )}
      {plan.error && <Notice tone="warning">{messageOf(plan.error)}</Notice>}
      {plan.data && (
        <Notice tone="info" action={start}>
          {plan.data.summary}
        </Notice>
      )}
    </div>
  );
}

function Stages({ now }: { now: ImproveEvent | null }): ReactNode {
  const reached = now ? Object.keys(STAGES).indexOf(now.stage) : -1;
  return (
    <ol className="card" aria-label="Stages">
      {Object.values(STAGES).map((words, at) => (
        <li key={at} className="row">
          <Mark status={at < reached ? "passed" : at === reached ? "running" : undefined} isCurrent />
          <span className="grow">{words}</span>
          {at === reached && now!.total > 0 && (
            <span className="muted nowrap duration">
              {number(now!.done)} of {number(now!.total)}
            </span>
          )}
        </li>
      ))}
    </ol>
  );
}

function Outcome({ report }: { report: ImproveReport }): ReactNode {
  const { outcome, summary, changes, diff, overrides, comparison, shown, notes } = report;
  function takeAsEdits(): void {
    replaceEdits({ ...useSetup.getState().overrides, ...overrides }, "Added the change to your edits");
    show({ tab: "Tools" });
  }
  return (
    <>
      <Notice tone={TONES[outcome] ?? "warning"}>
        <p className="prose">{summary}</p>
      </Notice>
      {diff && (
        <Part title="The change">
          {changes.map((change, at) => (
            <div key={at} className="stack">
              <p>
                <code className="subject">{change.tool}</code>
                <span className="muted">{change.parameter ? `the parameter ${change.parameter}` : change.field}</span>
              </p>
              <Diff
                lines={[
                  { side: "old", text: change.old },
                  { side: "new", text: change.new },
                ]}
              />
            </div>
          ))}
          <div className="row">
            <Button look="primary" icon={Copy} onClick={() => copy("the diff", diff)}>
              Copy the diff
            </Button>
            <Button icon={Pencil} onClick={takeAsEdits}>
              Take it as edits
            </Button>
          </div>
        </Part>
      )}
      {comparison && (
        <Part title="On cases that the proposal never saw">
          <SideBySide comparison={comparison} names={["Old words", "New words"]} />
          <Names summary={`The proposal saw ${count(shown.length, "other case")}`} names={shown} />
        </Part>
      )}
      {notes.length > 0 && <Names summary={`${count(notes.length, "note")} on the model's proposals`} names={notes} />}
    </>
  );
}
