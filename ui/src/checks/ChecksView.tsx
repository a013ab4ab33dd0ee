import { FileJson, FolderOpen } from "lucide-react";
import type { ReactNode } from "react";
import type { Source } from "../api/checks";
import { Button } from "../parts/Button";
import { Part, Sheet } from "../parts/Layout";
import { Failure, Notice } from "../parts/Notice";
import { usePreferences } from "../state/preferences";
import { Contents } from "./Contents";
import { Head } from "./Head";
import { PageContract } from "./PageContract";
import { CurrentRun, useResults } from "./results";
import { RunBar } from "./RunBar";
import { chooseProject, chooseSuite, useListing, useSource } from "./source";
import { StepView } from "./StepView";
import { useView } from "./view";
import "./checks.css";

export function ChecksView(): ReactNode {
  const source = useSource();
  return source ? <Opened source={source} /> : <Start />;
}

function Opened({ source }: { source: Source }): ReactNode {
  const { data: listing, error } = useListing(source);
  const run = useResults((results) => results.run);
  const step = useView((view) => view.step);
  const url = usePreferences((preferences) => preferences.suiteUrl.trim());
  const outline = listing?.outline ?? undefined;

  let outdatedBy = null;
  if (run?.version !== listing?.version) outdatedBy = source.kind === "project" ? "project's files have" : "suite has";
  else if (source.kind === "suite" && run?.url !== url) outdatedBy = "URL has";
  const canRun = outline !== undefined && (source.kind === "project" || url !== "");

  if (!listing && !error) return null;
  return (
    <CurrentRun value={run && !outdatedBy ? run.id : null}>
      {step ? (
        <StepView source={source} step={step} />
      ) : (
        <div className="pane">
          <Head source={source} outline={outline} />
          {outline ? (
            <Contents source={source} outline={outline} canRun={canRun} />
          ) : (
            <div className="scroll padded stack">
              <Failure error={error} />
              {listing && (
                <Notice tone="error">
                  <p className="prose">{listing.error}</p>
                </Notice>
              )}
              <p className="muted">It is read again when you save it.</p>
            </div>
          )}
          <RunBar source={source} total={outline?.cases.length ?? 0} canRun={canRun} outdatedBy={outdatedBy} />
        </div>
      )}
    </CurrentRun>
  );
}

function Start(): ReactNode {
  return (
    <Sheet title="Tests" lead="Catch regressions without a model. The same files work in CI.">
      <Part title="Project">
        <div className="row">
          <Button look="primary" icon={FolderOpen} onClick={chooseProject}>
            Open a project…
          </Button>
        </div>
        <p className="muted">
          A <code>webmcp.config.json</code> names an app's server, login, routes and suites. To write one, run{" "}
          <code>webmcp init http://localhost:5173</code> in the app's folder.
        </p>
      </Part>
      <Part title="Suite">
        <div className="row">
          <Button icon={FileJson} onClick={chooseSuite}>
            Open a suite…
          </Button>
        </div>
        <p className="muted">
          An <code>evals.json</code> runs against any URL. To make one, select calls in the log and choose “Save as
          test”.
        </p>
      </Part>
      <PageContract />
    </Sheet>
  );
}
