import type { ReactNode } from "react";
import type { Source } from "../api/checks";
import type { ProjectOutline } from "../api/types";
import { number } from "../format";
import { Tabs } from "../parts/Choice";
import { Notice } from "../parts/Notice";
import { CaseFilter, Cases } from "./Cases";
import { Evals } from "./Evals";
import { Mark } from "./Mark";
import { PageContract } from "./PageContract";
import { Findings, ProjectContract } from "./Problems";
import { useIsCurrent, useResults } from "./results";
import { Routes } from "./Routes";
import { toolNames, Tools } from "./Tools";
import { show, useView, type Tab } from "./view";

type Props = { source: Source; outline: ProjectOutline; canRun: boolean };

export function Contents({ source, outline, canRun }: Props): ReactNode {
  const tab = useView((view) => view.tab);
  const whole = useResults((results) => results.whole);
  const end = useResults((results) => results.run?.end);
  const isErrorCurrent = useIsCurrent(useResults((results) => results.run?.id));
  const isCurrent = useIsCurrent(whole?.run);
  const isProject = source.kind === "project";
  const error = typeof end === "object" && ("error" in end ? end.error : end.outcome.report.error);

  function option(value: Tab, size?: number) {
    const part = whole?.outcome?.parts.find(({ name, status }) => name === value && status !== "skipped");
    const label = (
      <>
        {part && (isProject || value === "Cases") && <Mark status={part.status} isCurrent={isCurrent} />}
        {value}
        {Boolean(size) && <span className="faint tab-size">{number(size!)}</span>}
      </>
    );
    return { value, label, title: part?.summary };
  }

  return (
    <>
      <div className="bar">
        <Tabs<Tab>
          label="Parts of the tests"
          value={tab}
          onChange={(tab) => show({ tab, lastCase: null })}
          options={[
            option("Cases", outline.cases.length),
            isProject && option("Routes", outline.routes.length),
            isProject && option("Tools", toolNames(outline, whole?.routes).length),
            isProject && option("Findings", whole?.outcome?.report.findings.length),
            option("Contract", whole?.outcome?.report.changes.length),
            outline.hasEvals && option("Evals"),
          ]}
        />
        <span className="grow" />
        {tab === "Cases" && outline.cases.length > 0 && <CaseFilter />}
      </div>
      {error && (
        <div className={`run-error ${isErrorCurrent ? "" : "outdated"}`}>
          <Notice tone="error">
            <p className="prose">{error}</p>
          </Notice>
        </div>
      )}
      {tab === "Cases" ? (
        <Cases source={source} cases={outline.cases} canRun={canRun} />
      ) : tab === "Evals" ? (
        <Evals />
      ) : (
        <div key={tab} className="scroll padded stack loose">
          {tab === "Routes" && <Routes source={source} routes={outline.routes} />}
          {tab === "Tools" && <Tools outline={outline} />}
          {tab === "Findings" && <Findings />}
          {tab === "Contract" && isProject && <ProjectContract />}
          {tab === "Contract" && <PageContract />}
        </div>
      )}
    </>
  );
}
