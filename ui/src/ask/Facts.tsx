import type { ReactNode } from "react";
import { usePages } from "../api/queries";
import { send } from "../api/service";
import type { Call } from "../api/types";
import { Button } from "../parts/Button";
import { attempt } from "../state/toasts";
import { Hints } from "../tool/Hints";
import { Revealed } from "./hidden";

/** Where a call would run, and what it would run. */
export function Facts({ call: { origin, url, page: id, tool, definition } }: { call: Call }): ReactNode {
  const page = usePages().find((page) => page.id === id);
  return (
    <dl className="facts">
      <dt>Origin</dt>
      <dd>
        {origin === "null" ? `An opaque frame at ${url}` : origin}
        {page && page.origin !== origin && <span className="muted">, in a frame of the tab</span>}
      </dd>
      <dt>Tab</dt>
      <dd className="row tab">
        {page?.title && (
          <span className="clip">
            <Revealed text={page.title} />
          </span>
        )}
        <span className="muted clip grow" title={page?.url}>
          {page?.url ?? "It has closed."}
        </span>
        {page && (
          <Button look="link" onClick={() => attempt(send("ActOnPage", { page: id, action: "reveal" }))}>
            Show the tab
          </Button>
        )}
      </dd>
      <dt>Tool</dt>
      <dd className="row wrap">
        <b className="mono">
          <Revealed text={tool} />
        </b>
        {definition && <Hints definition={definition} />}
      </dd>
      <dt>Page says</dt>
      <dd className="description">
        <Revealed text={definition?.description ?? ""} />
      </dd>
    </dl>
  );
}
