import { useQuery } from "@tanstack/react-query";
import { FolderOpen, Play } from "lucide-react";
import type { ReactNode } from "react";
import { runSuite } from "../api/desktop";
import { usePages } from "../api/queries";
import type { CaseReport, CaseStatus } from "../api/types";
import { count, duration } from "../format";
import { Button } from "../parts/Button";
import { Diff } from "../parts/Diff";
import { Part } from "../parts/Layout";
import { Badge, Failure, ToneIcon, type Tone } from "../parts/Notice";
import { chooseJson, fileName } from "../reports/transfers";
import { usePreferences } from "../state/preferences";
import { attempt } from "../state/toasts";

const TONES: Record<CaseStatus, Tone> = { passed: "ok", failed: "error", skipped: "info" };

async function chooseSuite(): Promise<void> {
  const suitePath = await chooseJson("Choose a suite");
  if (suitePath) usePreferences.setState({ suitePath });
}

export function Suite(): ReactNode {
  const { suitePath: path, suiteUrl } = usePreferences();
  const openUrl = usePages().find((page) => page.toolCount > 0)?.url;
  const url = suiteUrl.trim() || openUrl;
  // A query that runs only when told to, so that the report outlasts a visit to another section.
  const run = useQuery({
    queryKey: ["suite", path],
    queryFn: () => runSuite(path, url!),
    enabled: false,
    gcTime: Infinity,
  });
  const report = !run.isFetching && !run.error && run.data;
  return (
    <Part title="Suite">
      <div className="row">
        <Button icon={FolderOpen} title={path} onClick={() => attempt(chooseSuite())}>
          {path ? fileName(path) : "Choose evals.json…"}
        </Button>
        <input
          aria-label="URL to test"
          placeholder={openUrl ?? "The page to test, such as localhost:3000"}
          value={suiteUrl}
          onChange={(event) => usePreferences.setState({ suiteUrl: event.target.value })}
        />
        <Button
          look="primary"
          icon={Play}
          data-command="run"
          disabled={!path || !url}
          busy={run.isFetching}
          onClick={() => void run.refetch()}
        >
          Run suite
        </Button>
      </div>
      {!run.isFetching && <Failure error={run.error} />}
      {report ? (
        <ul className="card" aria-label="Cases">
          <li className="row card-head" role="status">
            {report.failed > 0 && <Badge tone="error">{report.failed} failed</Badge>}
            <Badge tone="ok">{report.passed} passed</Badge>
            {report.skipped > 0 && <Badge>{report.skipped} skipped</Badge>}
            <span className="muted clip">{report.url}</span>
          </li>
          {report.cases.map((outcome, index) => (
            <Case key={index} outcome={outcome} />
          ))}
        </ul>
      ) : (
        <p className="muted">
          To make one, select calls in the log and choose “Save as test”. Each case runs on a fresh page in a hidden
          browser, outside your rules and the log.
        </p>
      )}
    </Part>
  );
}

function Case({ outcome: { name, status, durationMs, steps, gaveUp } }: { outcome: CaseReport }): ReactNode {
  const failed = steps.find((step) => step.failure !== null);
  return (
    <li className="entry">
      <ToneIcon tone={TONES[status]} />
      <div className="grow stack">
        <p>{name}</p>
        {gaveUp && <p className="toned warning">{gaveUp}</p>}
        {failed && (
          <p className="muted prose">
            <code className="subject">{failed.tool}</code>
            {failed.failure}
          </p>
        )}
        {failed && failed.diff.length > 0 && <Diff lines={failed.diff} />}
      </div>
      <span className="faint nowrap">
        {status === "skipped" ? "needs a model" : `${count(steps.length, "call")} in ${duration(durationMs)}`}
      </span>
    </li>
  );
}
