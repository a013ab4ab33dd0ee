import type { ReactNode } from "react";
import type { Source } from "../api/checks";
import type { RouteReport } from "../api/types";
import { duration } from "../format";
import { OpenButton } from "./Head";
import { Mark } from "./Mark";
import { useIsCurrent, useResults } from "./results";

export function Routes({ source, routes }: { source: Source; routes: RouteReport[] }): ReactNode {
  const whole = useResults((results) => results.whole);
  const isLive = useResults(({ run }) => run !== null && !run.only && !run.end);
  const isCurrent = useIsCurrent(whole?.run);
  return (
    <ul className={`card ${whole && !isCurrent ? "outdated" : ""}`} aria-label="Routes">
      {routes.map(({ name, url }, index) => {
        // They end in the order written. A report's name may be redacted.
        const seen = isCurrent ? whole?.routes[index] : whole?.routes.find((route) => route.name === name);
        const status = seen ? (seen.failure === null ? "passed" : "failed") : isLive ? "running" : undefined;
        return (
          <li key={index} className="entry">
            <Mark status={status} isCurrent={isCurrent} />
            <div className="grow">
              <p>{name}</p>
              {seen?.failure === null && <p className="mono muted">{seen.tools.join(", ") || "No tools"}</p>}
              {seen?.failure && <p className="toned error prose">{seen.failure}</p>}
              {seen?.gaveUp && <p className="toned warning">{seen.gaveUp}</p>}
            </div>
            {seen && (
              <span className="faint nowrap duration">{isCurrent ? duration(seen.durationMs) : "outdated"}</span>
            )}
            <OpenButton source={source} url={url} look="quiet">
              Open
            </OpenButton>
          </li>
        );
      })}
    </ul>
  );
}
