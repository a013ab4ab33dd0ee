import { useState, type ReactNode } from "react";
import { usePages } from "../api/queries";
import type { Dialog, Page } from "../api/types";
import { host } from "../format";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { actOn } from "./actions";
import "./page.css";

/** A headless browser shows a page's dialogs nowhere else, and the page can do nothing until they are answered. */
export function PageDialogs(): ReactNode {
  return usePages().map(
    (page) => page.dialog && <PageDialog key={page.id + JSON.stringify(page.dialog)} page={page} dialog={page.dialog} />,
  );
}

function PageDialog({ page, dialog }: { page: Page; dialog: Dialog }): ReactNode {
  const [text, setText] = useState(dialog.defaultText);
  const answer = (accept: boolean): void => actOn(page.id, { answerDialog: { accept, text } });
  const leaving = dialog.kind === "beforeunload";
  const actions = (
    <form
      className="row"
      onSubmit={(event) => {
        event.preventDefault();
        answer(true);
      }}
    >
      {text !== null && <input aria-label="Your answer" value={text} onChange={(event) => setText(event.target.value)} />}
      {dialog.kind !== "alert" && <Button onClick={() => answer(false)}>{leaving ? "Stay" : "Dismiss"}</Button>}
      <Button type="submit" look="primary">
        {leaving ? "Leave" : "OK"}
      </Button>
    </form>
  );
  return (
    <Notice tone="warning" action={actions}>
      <p className="muted clip" title={page.url}>
        {host(page.origin)} is waiting on {leaving ? "a dialog" : <code>{dialog.kind}()</code>}
        {page.title && <> in “{page.title}”</>}
      </p>
      <p className="page-dialog-message">{leaving ? "Leave the page? Changes may not be saved." : dialog.message}</p>
    </Notice>
  );
}
