import type { ReactNode } from "react";
import { usePages, useReply } from "../api/queries";
import type { Finding, Tool } from "../api/types";
import { ToolFigures } from "../figures/Figures";
import { FindingList } from "../findings/FindingList";
import { place } from "../format";
import { History } from "../page/History";
import { Segments } from "../parts/Choice";
import { JsonTree } from "../parts/JsonTree";
import { Part } from "../parts/Layout";
import { exactly, RuleToggle, useRuleMeaning } from "../rules/RuleToggle";
import { usePreferences } from "../state/preferences";

export function ToolDetails({ tool, findings }: { tool: Tool; findings: Finding[] }): ReactNode {
  const { origin, name, source, exposedTo } = tool;
  const frame = usePages()
    .find(({ id }) => id === tool.page)
    ?.frames.find(({ id }) => id === tool.frame);
  const history = frame?.history.filter((change) => change.tool === name) ?? [];
  const stats = useReply("Stats", { origin, tool: name }).data?.[0];
  const meaning = useRuleMeaning(origin, exactly(name), tool.rule);
  return (
    <div className="scroll padded stack loose">
      {findings.length > 0 && (
        <Part title="Findings">
          <FindingList findings={findings} />
        </Part>
      )}
      <Part title="Rule for this tool">
        <div className="row wrap">
          <RuleToggle origin={origin} tool={exactly(name)} />
          <span className="muted">{meaning}</span>
        </div>
      </Part>
      {stats && (
        <Part title="Calls">
          <ToolFigures stats={stats} />
        </Part>
      )}
      <Part title="Time limit for your calls">
        <TimeLimit />
      </Part>
      <Part title="Registration">
        <dl className="facts">
          <dt>Frame</dt>
          <dd className="mono">{tool.url}</dd>
          <dt>Source</dt>
          <dd className="mono">
            {source.map((line, index) => (
              <div key={index} className={index > 0 ? "muted" : undefined}>{`${line.function} ${place(line)}`}</div>
            ))}
            {source.length === 0 && (tool.kind === "form" ? "<form toolname>" : "unknown")}
          </dd>
          <dt>Exposed to</dt>
          <dd>{exposedTo.join(", ") || "Its own origin and the browser's agent"}</dd>
          <dt>History</dt>
          <dd>
            <History changes={history.length > 0 ? history : [{ at: tool.registeredAt, tool: name, change: "came" }]} />
          </dd>
        </dl>
      </Part>
      {Object.keys(tool.annotations).length > 0 && (
        <Part title="Annotations">
          <JsonTree value={tool.annotations} />
        </Part>
      )}
      {tool.rejectedSchema !== null && (
        <Part title="Given as its schema">
          <JsonTree value={tool.rejectedSchema} />
        </Part>
      )}
    </div>
  );
}

const TIME_LIMITS = [
  { value: 5000, label: "5 s" },
  { value: 0, label: "30 s", title: "A form that waits for a person has no limit" },
  { value: 300_000, label: "5 min" },
  { value: 3_600_000, label: "1 h", title: "Long enough to stop at a breakpoint" },
];

function TimeLimit(): ReactNode {
  const value = usePreferences((preferences) => preferences.timeoutMs) ?? 0;
  const onChange = (ms: number): void => void usePreferences.setState({ timeoutMs: ms || null });
  return <Segments label="Time limit" options={TIME_LIMITS} value={value} onChange={onChange} />;
}
