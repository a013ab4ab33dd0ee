import type { Browser, Page, Tool } from "../api/types";
import { hasOrigin } from "../state/workbench";

export type Line = { key: string } & (
  | { kind: "browser"; browser: Browser }
  | { kind: "page"; page: Page }
  | { kind: "origin"; origin: string; tools: Tool[] }
  | { kind: "tool"; tool: Tool }
);

export function matches(tool: Tool, search: string): boolean {
  const text = `${tool.name} ${tool.title ?? ""} ${tool.description} ${tool.origin}`.toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

type Narrowing = { scope: string | null; search: string; folded: string[] };

/** Browsers, their pages, each page's origins and their tools, as one flat list. */
export function outline(
  browsers: Browser[],
  pages: Page[],
  tools: Tool[],
  { scope, search, folded }: Narrowing,
): Line[] {
  const wanted = tools.filter((tool) => (!scope || tool.origin === scope) && (!search || matches(tool, search)));
  const byPage = Map.groupBy(wanted, (tool) => tool.page);

  function linesOf(page: Page): Line[] {
    const own = byPage.get(page.id) ?? [];
    if ((search && own.length === 0) || (scope && !hasOrigin(page, scope))) return [];
    const shown = folded.includes(page.id) && !search ? [] : own;
    const origins = [...Map.groupBy(shown, (tool) => tool.origin)].flatMap(([origin, tools]): Line[] => [
      { kind: "origin", key: `${page.id} ${origin}`, origin, tools },
      ...tools.map((tool): Line => ({ kind: "tool", key: `${tool.frame} tool ${tool.name}`, tool })),
    ]);
    return [{ kind: "page", key: page.id, page }, ...origins];
  }

  const withToolsFirst = pages.toSorted((a, b) => Number(b.toolCount > 0) - Number(a.toolCount > 0));
  return browsers.flatMap((browser): Line[] => [
    { kind: "browser", key: browser.id, browser },
    ...withToolsFirst.filter((page) => page.browser === browser.id).flatMap(linesOf),
  ]);
}
