import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import { Grid } from "../evals/Grid";
import { useEvals } from "../evals/results";
import { Summary } from "../evals/Summary";
import { openRun, show, showEval } from "../evals/view";
import { Button } from "../parts/Button";
import { Empty } from "../parts/Notice";
import { update } from "../state/workbench";
import { useIsCurrent, useResults } from "./results";

/** The evals of the latest check. Its runs and its confusion open in the Evals section. */
export function Evals(): ReactNode {
  const whole = useResults((results) => results.whole);
  const isCurrent = useIsCurrent(whole?.run);
  const shown = useEvals((evals) => evals.find(({ id }) => id === whole?.eval));
  if (!shown) {
    return (
      <Empty icon={FlaskConical} title="Not run yet">
        Run all, and the cases' messages go through the project's model or its recording.
      </Empty>
    );
  }
  function visit(): void {
    showEval(shown!.id);
    show({ tab: "Runs" });
    update({ section: "evals" });
  }
  const { cases, runsPerCase } = shown.report;
  return (
    <div className={`pane ${isCurrent ? "" : "outdated"}`}>
      <Summary shown={shown}>
        <Button look="link" onClick={visit}>
          Open in Evals
        </Button>
      </Summary>
      <Grid cases={cases} runs={runsPerCase} onOpen={(at, run) => (visit(), openRun(at, run))} />
    </div>
  );
}
