import { Activity as Pulse } from "lucide-react";
import type { ReactNode } from "react";
import type { Activity } from "../api/types";
import { count, duration } from "../format";
import { Empty } from "../parts/Notice";

export function Activities({ activity }: { activity: Activity[] }): ReactNode {
  if (activity.length === 0) {
    return (
      <Empty icon={Pulse} title="Nothing else happened">
        Console messages, requests, navigation and changes of tools during a call are listed here.
      </Empty>
    );
  }
  return (
    <div className="scroll padded stack">
      <p className="muted">Concurrent with the call, and not necessarily caused by it.</p>
      <ol className="activity">
        {activity.map((event, index) => {
          const [label, text, tone] = describe(event);
          return (
            <li key={index}>
              <span className="faint">+{duration(event.atMs)}</span>
              <b className={`toned ${tone ?? ""}`}>{label}</b>
              <span className="prose">{text}</span>
            </li>
          );
        })}
      </ol>
    </div>
  );
}

function describe(event: Activity): [label: string, text: string, tone?: string] {
  switch (event.kind) {
    case "console":
      return [event.level, event.text, ["error", "warning"].find((tone) => tone === event.level)];
    case "request": {
      const { method, url, status, failure, durationMs } = event;
      const outcome = `${failure ?? status ?? "pending"}${durationMs === null ? "" : ` in ${duration(durationMs)}`}`;
      return [method, `${url} → ${outcome}`, failure || (status ?? 0) >= 400 ? "error" : "info"];
    }
    case "navigation":
      return ["navigated", event.url, "info"];
    case "toolCame":
      return ["tool came", event.tool, "ok"];
    case "toolWent":
      return ["tool went", event.tool];
    case "dropped":
      return ["…", `${count(event.count, "more event")} not kept`];
  }
}
