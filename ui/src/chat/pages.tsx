// Choosing the page of a conversation.

import { AppWindow } from "lucide-react";
import type { ReactNode } from "react";
import { usePages } from "../api/queries";
import type { Page } from "../api/types";
import { count, host } from "../format";
import { change } from "./chats";
import type { Setup } from "./setup";

const LONGEST_LABEL = 120;

/** Tabs that look alike are numbered. */
function labelOf(page: Page, pages: Page[]): string {
  const plain = ({ title, url }: Page): string =>
    [title.slice(0, LONGEST_LABEL / 2), host(url)].filter(Boolean).join(" – ").slice(0, LONGEST_LABEL);
  const alike = pages.filter((it) => plain(it) === plain(page));
  return alike.length > 1 ? `(${alike.indexOf(page) + 1}) ${plain(page)}` : plain(page);
}

type Props = { id: string; setup: Setup; disabled: boolean };

export function PageSelect({ id, setup: { page, hasClosed }, disabled }: Props): ReactNode {
  const pages = usePages();
  return (
    <label className="page-select">
      <AppWindow />
      <select
        aria-label="Page"
        title={page?.url}
        disabled={disabled || pages.length === 0}
        value={page?.id ?? ""}
        onChange={(event) => change(id, { page: event.target.value })}
      >
        {!page && (
          <option value="" disabled>
            {hasClosed ? "The page has closed" : pages.length > 0 ? "Choose a page" : "No page is open"}
          </option>
        )}
        {pages.map((it) => (
          <option key={it.id} value={it.id}>
            {labelOf(it, pages)}
          </option>
        ))}
      </select>
    </label>
  );
}

export function PageChoices({ id, among }: { id: string; among: Page[] }): ReactNode {
  const pages = usePages();
  return (
    <div className="card page-choices" role="group" aria-label="Open pages">
      {among.map((page) => (
        <button key={page.id} type="button" className="row" onClick={() => change(id, { page: page.id })}>
          <AppWindow className="faint" />
          <span className="clip grow">{labelOf(page, pages)}</span>
          <span className="faint nowrap">{count(page.toolCount, "tool")}</span>
        </button>
      ))}
    </div>
  );
}
