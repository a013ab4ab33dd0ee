import { FlaskConical, Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../api/service";
import type { EvalCase } from "../api/types";
import { number } from "../format";
import { Button } from "../parts/Button";
import { Tabs } from "../parts/Choice";
import { Empty, Notice } from "../parts/Notice";
import { SearchBox } from "../parts/SearchBox";
import { Compare, useComparison, VerdictBadge } from "./Compare";
import { Confusion } from "./Confusion";
import { Grid } from "./Grid";
import { Improve } from "./Improve";
import { draftCases, useListedTools, useWork } from "./jobs";
import type { Eval } from "./results";
import { RunView } from "./RunView";
import { useSetup } from "./setup";
import { Summary } from "./Summary";
import { Tools } from "./Tools";
import { openRun, show, useView, type Tab } from "./view";

type Suite = { version: string; cases?: EvalCase[]; error: unknown };

/** A saved report is shown with no project or suite open. */
export function Contents({ shown, suite }: { shown?: Eval; suite?: Suite }): ReactNode {
  const { tab, search, open } = useView();
  const tools = useListedTools();
  const error = useWork((work) => work.error) ?? suite?.error;
  const { old, query } = useComparison(shown);
  if (shown && open) return <RunView shown={shown} open={open} />;
  const option = (value: Tab, size?: number) => ({
    value,
    label: (
      <>
        {value}
        {Boolean(size) && <span className="faint tab-size">{number(size!)}</span>}
      </>
    ),
  });
  return (
    <>
      <div className="bar case-filter">
        <Tabs<Tab>
          label="Parts of the eval"
          value={tab}
          onChange={(tab) => show({ tab, lastCase: null })}
          options={[
            option("Runs"),
            option("Confusion"),
            option("Tools", tools.length),
            option("Compare"),
            suite !== undefined && option("Improve"),
          ]}
        />
        <span className="grow" />
        {tab === "Runs" && (
          <SearchBox label="Search cases" placeholder="Search" value={search} onChange={(search) => show({ search })} />
        )}
      </div>
      {Boolean(error) && (
        <div className="run-error">
          <Notice tone="error">
            <p className="prose">{messageOf(error)}</p>
          </Notice>
        </div>
      )}
      {tab === "Runs" && shown && (
        <>
          <Summary shown={shown}>
            {old && query.data && (
              <button type="button" className="row against" onClick={() => show({ tab: "Compare" })}>
                Against #{old.id}
                <VerdictBadge verdict={query.data.verdict} />
              </button>
            )}
          </Summary>
          <Grid key={shown.id} cases={shown.report.cases} runs={shown.report.runsPerCase} onOpen={openRun} />
        </>
      )}
      {tab === "Runs" && !shown && suite && <Unrun {...suite} />}
      {tab === "Confusion" && <Confusion shown={shown} editable={tools.map(({ name }) => name)} />}
      {tab === "Tools" && <Tools tools={tools} />}
      {tab === "Compare" && <Compare shown={shown} />}
      {tab === "Improve" && suite && <Improve version={suite.version} />}
    </>
  );
}

/** The grid that a run will fill. */
function Unrun({ cases, error }: Suite): ReactNode {
  const runs = useSetup((setup) => setup.runs);
  if (!cases && !error) return <div className="fill" />;
  if (cases?.length) return <Grid cases={cases} runs={runs} onOpen={openRun} />;
  const draft = (
    <Button icon={Sparkles} onClick={draftCases}>
      Draft cases…
    </Button>
  );
  return (
    <Empty icon={FlaskConical} title="No cases for a model yet" actions={draft}>
      Give a case <code>messages</code>, save a chat as a test, or have a model draft cases from the tools.
    </Empty>
  );
}
