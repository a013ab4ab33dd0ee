import type { ReactNode } from "react";
import { usePages, useTools } from "../api/queries";
import type { Finding, Tool } from "../api/types";
import { gravestFirst } from "../findings/findings";
import { actOn } from "../page/actions";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { isUnbound } from "../rules/RuleToggle";
import { findTool, select, selectTool } from "../state/workbench";

/** Moving to another tab's tool of the same name is left to the user, or a call could run in the wrong one. */
export function Gone({ tool: { origin, name, page } }: { tool: Tool }): ReactNode {
  const other = findTool(useTools(), { origin, name });
  const now = usePages().find(({ id }) => id === page);
  const action = other ? (
    <Button onClick={() => selectTool(other)}>Use another page's</Button>
  ) : (
    now && <Button onClick={() => select({ kind: "page", id: page })}>Show the page</Button>
  );
  const fate = !now ? "has closed" : now.state === "crashed" ? "has crashed" : `shows ${now.title || now.url}`;
  return (
    <Notice tone="info" action={action}>
      <p className="clip">This tool is not registered at the moment. Its tab {fate}.</p>
    </Notice>
  );
}

export function Faulty({ findings, onShow }: { findings: Finding[]; onShow: () => void }): ReactNode {
  const [first] = gravestFirst(findings);
  if (!first) return null;
  const label = findings.length > 1 ? `Show all ${findings.length}` : "Show the fix";
  return (
    <Notice tone={first.severity} action={<Button onClick={onShow}>{label}</Button>}>
      <p className="clip">{first.message}</p>
    </Notice>
  );
}

export function Ungated({ tool }: { tool: Tool }): ReactNode {
  if (!tool.ungated) return null;
  const { reason, reloadHelps } = tool.ungated;
  return (
    <Notice
      tone={isUnbound(tool) ? "warning" : "info"}
      action={reloadHelps && <Button onClick={() => actOn(tool.page, "reload")}>Reload</Button>}
    >
      <span title={reason}>Rules cannot stop other callers of this tool. {isUnbound(tool) && reason}</span>
    </Notice>
  );
}
