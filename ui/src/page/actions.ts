import { queries } from "../api/queries";
import { send } from "../api/service";
import type { Page, PageAction, Tool } from "../api/types";
import { change, NEW } from "../chat/chats";
import { attempt, complain, tell } from "../state/toasts";
import { select, selectTool, update, useWorkbench } from "../state/workbench";

export function actOn(page: string, action: PageAction, tool?: string): void {
  attempt(send("ActOnPage", { page, action, tool }));
}

/** Runs an action on the page that the selection belongs to, or else on the first with tools. */
export function withCurrentPage(action: (page: Page) => void): void {
  const { selection } = useWorkbench.getState();
  const pages = queries.getQueryData<Page[]>(["Pages", {}]) ?? [];
  const id = selection?.kind === "page" ? selection.id : selection?.kind === "tool" && selection.address.page;
  const page = pages.find((page) => page.id === id) ?? pages.find((page) => page.toolCount > 0) ?? pages[0];
  if (page) action(page);
  else tell("No page is open");
}

export const diagnose = (): void => withCurrentPage(({ id }) => select({ kind: "page", id }));

/** Shows a page that has just been opened: a tool that is safe to try, or why it has none. */
export async function arriveAt(page: Page): Promise<void> {
  if (page.gaveUp) complain(page.gaveUp);
  const tools: Tool[] = await send("Tools", { scope: { page: page.id } });
  update(({ scope }) => ({ scope: scope === page.origin ? scope : null }));
  const { section, selection } = useWorkbench.getState();
  // The user stays in Chat, where the next conversation gets the page.
  if (section === "chat") return change(NEW, { page: page.id });
  const awaited = selection?.kind === "tool" && tools.find(({ name }) => name === selection.address.name);
  const tool = awaited || (tools.find((tool) => tool.annotations.readOnlyHint) ?? tools[0]);
  if (tool) selectTool(tool);
  else select({ kind: "page", id: page.id });
}
