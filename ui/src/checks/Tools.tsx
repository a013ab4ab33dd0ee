import { Wrench } from "lucide-react";
import type { ReactNode } from "react";
import type { ProjectOutline, RouteReport } from "../api/types";
import { count } from "../format";
import { Button } from "../parts/Button";
import { Badge, Empty } from "../parts/Notice";
import { Hints } from "../tool/Hints";
import { useIsCurrent, useResults } from "./results";
import { show } from "./view";

/** Those of the snapshot, of the cases, and of the routes that have been opened. */
export function toolNames({ tools, cases }: ProjectOutline, routes: RouteReport[] = []): string[] {
  return [...new Set([...tools.map(({ name }) => name), ...[...cases, ...routes].flatMap((it) => it.tools)])].sort();
}

export function Tools({ outline }: { outline: ProjectOutline }): ReactNode {
  const whole = useResults((results) => results.whole);
  const isCurrent = useIsCurrent(whole?.run);
  const names = toolNames(outline, whole?.routes);
  const definitions = new Map(outline.tools.map((tool) => [tool.name, tool]));
  const uses = Map.groupBy(
    outline.cases.flatMap(({ tools }) => [...new Set(tools)]),
    (tool) => tool,
  );
  const untested = new Set(isCurrent ? whole?.outcome?.report.untested : []);
  if (names.length === 0) {
    return (
      <Empty icon={Wrench} title="No tools are known yet">
        A run finds those of each route. Before that, they come from the project's snapshot and its cases.
      </Empty>
    );
  }
  return (
    <ul className="card" aria-label="Tools of the project">
      {names.map((name) => {
        const [definition, cases] = [definitions.get(name), uses.get(name)?.length];
        const routes = whole?.routes.filter(({ tools }) => tools.includes(name)).map((route) => route.name) ?? [];
        return (
          <li key={name}>
            <div className="row">
              <code className="clip">
                <b>{name}</b>
              </code>
              {definition && <Hints definition={definition} />}
              <span className="faint clip grow">{routes.length > 0 && `on ${routes.join(", ")}`}</span>
              {(!cases || untested.has(name)) && <Badge tone="warning">{cases ? "no case ran it" : "no case"}</Badge>}
              {cases && (
                <Button look="link" onClick={() => show({ tab: "Cases", search: name, onlyFailed: false })}>
                  {count(cases, "case")}
                </Button>
              )}
            </div>
            {definition && <p className="muted clip">{definition.description}</p>}
          </li>
        );
      })}
    </ul>
  );
}
