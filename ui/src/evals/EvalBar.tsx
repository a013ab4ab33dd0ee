import { CassetteTape, History, Play, RotateCcw } from "lucide-react";
import type { ReactNode } from "react";
import { useIsBusy } from "../checks/jobs";
import { Busy, StopButton } from "../checks/RunBar";
import { count, duration, number } from "../format";
import { useModel } from "../models/useModel";
import { Keys } from "../palette/Keys";
import { Button } from "../parts/Button";
import { Menu } from "../parts/Menu";
import { evaluate, evaluateAndRecord, replay, useWork } from "./jobs";
import { useEvals, type Eval } from "./results";
import { placeOf, useJob } from "./setup";

const DOING = { eval: "Starting", tools: "Listing the tools", improve: "Improving" };

type Props = { version: string; cases: number; shown?: Eval };

export function EvalBar(props: Props): ReactNode {
  const [{ choice: model }, job] = [useModel(), useJob()];
  const canRun = !useIsBusy() && placeOf(job) !== "" && props.cases > 0;
  return (
    <footer className="run-bar">
      <div className="row grow" role="status" aria-label="Progress">
        <Status {...props} />
      </div>
      <StopButton />
      {canRun && (
        <Menu
          label="Record or replay"
          items={[
            model !== null && { label: "Run and record…", icon: CassetteTape, run: () => evaluateAndRecord(model) },
            { label: "Replay a recording…", icon: RotateCcw, run: replay },
          ]}
        />
      )}
      <Button
        look="primary"
        icon={Play}
        data-command="run"
        disabled={!canRun || !model}
        onClick={() => evaluate({ kind: "model", model: model! })}
      >
        Run the eval
        <Keys command="run" />
      </Button>
    </footer>
  );
}

function Status({ version, cases, shown }: Props): ReactNode {
  const doing = useWork((work) => work.doing);
  const progress = useEvals((evals) => evals.find((it) => it.progress)?.progress);
  const [{ choice: model }, job] = [useModel(), useJob()];
  const { runs, overrides, toolsFile } = job;
  const say = (text: string): ReactNode => (
    <span className="muted clip" title={text}>
      {text}
    </span>
  );
  if (progress) {
    return (
      <>
        <Busy>{`${number(progress.done)} of ${count(progress.total, "run")}`}</Busy>
        <progress value={progress.done} max={progress.total} />
      </>
    );
  }
  if (doing) return <Busy>{DOING[doing]}</Busy>;
  if (!placeOf(job)) return say(toolsFile === null ? "Give the URL of the page" : "Choose a tools file");
  if (!shown) {
    return say(
      model ? `${count(cases, "case")}, ${count(cases * runs, "run")}` : "Choose a model, or replay a recording",
    );
  }
  const { basis, report } = shown;
  const changed =
    basis &&
    (basis.version !== version ? "files" : JSON.stringify(basis.overrides) !== JSON.stringify(overrides) && "edits");
  if (changed) {
    return (
      <>
        <History className="toned warning" />
        {say(`The ${changed} have changed since #${shown.id}`)}
      </>
    );
  }
  const { usage, retries, durationMs } = report;
  // A check that is stopped gives no totals.
  if (durationMs === 0) return say(`#${shown.id} was stopped`);
  const tokens = `${number(usage.inputTokens)} tokens in, ${number(usage.outputTokens)} out`;
  const retried = retries > 0 ? ` · ${count(retries, "request")} retried` : "";
  return say(`#${shown.id} took ${duration(durationMs)} · ${tokens}${retried}`);
}
