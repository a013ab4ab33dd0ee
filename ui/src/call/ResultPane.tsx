import { Hourglass, UserRound } from "lucide-react";
import { memo, useState, type ReactNode } from "react";
import { isSettled } from "../api/queries";
import type { Call, ContentPart, DiffLine } from "../api/types";
import { duration } from "../format";
import { actOn } from "../page/actions";
import { Button } from "../parts/Button";
import { Counted, Tabs } from "../parts/Choice";
import { Diff } from "../parts/Diff";
import { Empty, Failure } from "../parts/Notice";
import { Activities } from "./Activities";
import { CallMenu } from "./CallMenu";
import { Changes, ComparedWithOriginal } from "./Changes";
import { Output, Raw } from "./Output";
import { Remarks } from "./Remarks";
import { CancelButton, type Runner } from "./runner";
import { Status } from "./Status";
import "./call.css";

type Tab = "result" | "raw" | "activity" | "changes";

/** What goes with a call of a test, which is in no log. */
type Step = { parts: ContentPart[]; diff: DiffLine[] };

type Props = {
  runner?: Runner;
  step?: Step;
  /** What to show in place of the runner's own call. */
  logged?: Call;
  /** Shown until there is a call. */
  children?: ReactNode;
};

export function ResultPane({ runner, step, logged, children }: Props): ReactNode {
  const [chosen, choose] = useState<Tab>(step ? "changes" : "result");
  const call = logged ?? runner?.call;
  const hasDiff = step ? step.diff.length > 0 : Boolean(call?.replayOf);
  const tab = chosen === "changes" && !hasDiff ? "result" : chosen;
  const refused = runner && !logged && (call?.status === "invalid" || call?.status === "denied");
  return (
    <section className="pane result" aria-label="Result">
      <div className="bar">
        {!call && <h2 className="bar-title">Result</h2>}
        {call && (
          <>
            <Tabs<Tab>
              label="Views of the result"
              value={tab}
              onChange={choose}
              options={[
                { value: "result", label: "Result" },
                { value: "raw", label: "Raw" },
                { value: "activity", label: <Counted count={call.activity.length}>Activity</Counted> },
                hasDiff && { value: "changes", label: "Diff" },
              ]}
            />
            <span className="grow" />
            {!step && <CallMenu call={call} />}
          </>
        )}
      </div>
      {runner?.error ? (
        <div className="padded">
          <Failure error={runner.error} />
        </div>
      ) : null}
      {call ? <Body key={call.id} call={call} step={step} tab={tab} choose={choose} /> : children}
      {call && (
        <footer className="run-bar">
          <span className="row" role="status">
            <Status call={call} />
          </span>
          {call.durationMs !== null && <span className="muted">{duration(call.durationMs)}</span>}
          <span className="faint clip grow">
            {!step && `#${call.id}`}
            {call.replayOf !== null && `, a replay of #${call.replayOf}`}
          </span>
          {refused && (
            <Button disabled={!runner.ready} onClick={runner.runAnyway}>
              Run anyway
            </Button>
          )}
          {call.status === "running" && <CancelButton id={call.id} />}
        </footer>
      )}
    </section>
  );
}

type BodyProps = { call: Call; step?: Step; tab: Tab; choose: (tab: Tab) => void };

const Body = memo(function Body({ call, step, tab, choose }: BodyProps): ReactNode {
  if (tab === "activity") return <Activities activity={call.activity} />;
  if (call.awaitsPerson && !isSettled(call)) {
    const show = <Button onClick={() => actOn(call.page, "reveal", call.tool)}>Show the form</Button>;
    return (
      <Empty icon={UserRound} title="Waiting for a person" actions={show}>
        The form is filled in. The call ends when someone submits it.
      </Empty>
    );
  }
  if (!isSettled(call))
    return <Empty icon={Hourglass} title={call.status === "asking" ? "Waiting for an answer" : "Running…"} />;
  if (tab === "raw") return <Raw value={call.output} />;
  if (tab === "changes" && step) {
    return (
      <div className="scroll padded stack">
        <p className="muted">− expected, + returned</p>
        <Diff lines={step.diff} />
      </div>
    );
  }
  if (tab === "changes") return <Changes original={call.replayOf!} replay={call.id} />;
  return (
    <div className="scroll padded stack">
      {call.replayOf !== null && (
        <ComparedWithOriginal original={call.replayOf} replay={call.id} onShow={() => choose("changes")} />
      )}
      <Remarks call={call} />
      {(call.output !== null || (call.status === "ok" && !call.inferred)) && <Output call={call} parts={step?.parts} />}
    </div>
  );
});
