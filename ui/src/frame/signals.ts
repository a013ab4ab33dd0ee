import type { Link, Signal } from "../api/desktop";
import { send } from "../api/service";
import { complain } from "../state/toasts";
import { openDialog, select, selectTool, term, update } from "../state/workbench";

export async function onSignal(signal: Signal): Promise<void> {
  if (signal.kind === "link") await follow(signal);
  else if (signal.kind === "badLink") complain(signal);
  else openDialog({ kind: "quit", origins: signal.origins });
}

/** Any page can open a link, so a link only changes what is shown and never runs anything. */
async function follow({ origin, tool, call }: Link): Promise<void> {
  update({ scope: origin, filter: "", dialog: null });
  if (tool) selectTool({ origin, name: tool });
  else select({ kind: "origin", origin });
  if (!call) return;
  const [row] = await send("Rows", { filter: `${term("origin", origin)} ${term("id", call)}`, limit: 1 });
  if (row) select({ kind: "call", id: row.id });
  else complain("The link's call is not in this log. If it is from a report, import that report first.");
}
