import type { ReactNode } from "react";
import { useTools } from "../api/queries";
import type { Tool } from "../api/types";
import { actOn } from "../page/actions";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { isUnbound } from "../rules/RuleToggle";
import { findTool, selectTool } from "../state/workbench";

/** Moving to another tab's tool of the same name is left to the user, or a call could run in the wrong one. */
export function Gone({ tool: { origin, name } }: { tool: Tool }): ReactNode {
  const other = findTool(useTools(), { origin, name });
  return (
    <Notice tone="info" action={other && <Button onClick={() => selectTool(other)}>Use another page's</Button>}>
      This tool is not registered at the moment.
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
