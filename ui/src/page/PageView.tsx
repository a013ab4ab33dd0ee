import { AppWindow, Globe, MessageSquare, RotateCw, Stethoscope, X } from "lucide-react";
import type { ReactNode } from "react";
import { usePages, useReply } from "../api/queries";
import type { CauseKind, Diagnosis, Frame, Support } from "../api/types";
import { startChat } from "../chat/chats";
import { FindingList } from "../findings/FindingList";
import { useFindings } from "../findings/findings";
import { count, place } from "../format";
import { Button, IconButton, Spinner } from "../parts/Button";
import { Part, Sheet } from "../parts/Layout";
import { Badge, Empty, Failure, ToneIcon, type Tone } from "../parts/Notice";
import { openDialog } from "../state/workbench";
import { actOn } from "./actions";
import { History } from "./History";
import { PageState } from "./PageState";

const SUPPORT: Record<Support, [string, Tone?]> = {
  native: ["WebMCP on", "ok"],
  polyfill: ["polyfilled", "info"],
  off: ["WebMCP off", "error"],
  unknown: ["not known"],
};
/** The frame shows the browser's own page, whose support for WebMCP says nothing. */
const NO_DOCUMENT: CauseKind[] = ["unreachable", "badCertificate", "awaitingResponse"];

export function PageView({ id }: { id: string }): ReactNode {
  const page = usePages().find((page) => page.id === id);
  const doctor = useReply("Doctor", { scope: { page: id } }, { enabled: page !== undefined });
  const causes = doctor.data?.flatMap((diagnosis) => diagnosis.causes) ?? [];
  // Lint repeats what the browser refused, which is on this screen already.
  const findings = (useFindings().data ?? []).filter(
    ({ page, message }) => page === id && !causes.some((cause) => message.startsWith(cause.message)),
  );
  if (!page) {
    return (
      <Empty
        icon={Globe}
        title="This page has closed"
        actions={<Button onClick={() => openDialog({ kind: "open" })}>Open a URL</Button>}
      />
    );
  }
  return (
    <Sheet
      title={page.title || page.url}
      lead={<span className="mono">{page.url}</span>}
      actions={
        <>
          <PageState page={page} />
          <IconButton icon={MessageSquare} label="Chat with this page" onClick={() => startChat(id)} />
          <IconButton icon={Stethoscope} label="Check again" onClick={() => void doctor.refetch()} />
          <IconButton icon={AppWindow} label="Show in the browser" onClick={() => actOn(id, "reveal")} />
          <IconButton icon={X} label="Close the page" onClick={() => actOn(id, "close")} />
          <Button icon={RotateCw} onClick={() => actOn(id, "reload")}>
            Reload
          </Button>
        </>
      }
    >
      <Part title="Why is my tool missing?">
        <Failure error={doctor.error} />
        {doctor.isPending && <Spinner />}
        {doctor.data?.map((diagnosis) => (
          <FrameCard
            key={diagnosis.frame}
            diagnosis={diagnosis}
            frame={page.frames.find(({ id }) => id === diagnosis.frame)}
          />
        ))}
      </Part>
      {findings.length > 0 && (
        <Part title="Findings">
          <FindingList findings={findings} named />
        </Part>
      )}
    </Sheet>
  );
}

function FrameCard({ diagnosis, frame }: { diagnosis: Diagnosis; frame?: Frame }): ReactNode {
  const { url, support, toolCount, causes, stockChrome } = diagnosis;
  const [label, tone] = SUPPORT[support];
  const hasDocument = !causes.some(({ kind }) => NO_DOCUMENT.includes(kind));
  return (
    <ul className="card">
      <li className="row card-head">
        <b className="nowrap">{diagnosis.frame === diagnosis.page ? "Main frame" : "Frame"}</b>
        <span className="mono muted clip grow" title={url}>
          {url}
        </span>
        <span className="muted nowrap">{count(toolCount, "tool")}</span>
        {hasDocument && <Badge tone={tone}>{label}</Badge>}
      </li>
      {causes.map(({ severity, tool, message, fix, source }, index) => (
        <li key={index} className="entry">
          <ToneIcon tone={severity} />
          <div>
            <p>
              {tool && !message.includes(tool) && <code className="subject">{tool}</code>}
              {message}
            </p>
            <p className="muted">{fix}</p>
            {source && <p className="mono faint">{place(source)}</p>}
          </div>
        </li>
      ))}
      {causes.length === 0 && (
        <li className="entry">
          <ToneIcon tone="ok" />
          <p>Nothing keeps this frame's tools from being listed.</p>
        </li>
      )}
      {stockChrome && (
        <li className="entry">
          <ToneIcon tone="info" />
          <p>{stockChrome.message}</p>
        </li>
      )}
      {frame && frame.history.length > 0 && (
        <li>
          <details>
            <summary>When tools came and went</summary>
            <History changes={frame.history} named />
          </details>
        </li>
      )}
    </ul>
  );
}
