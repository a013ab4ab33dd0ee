import { AppWindow, Link2, MessageSquare, Play, SearchX, Stethoscope } from "lucide-react";
import { useState, type ReactNode } from "react";
import { usePages, useTools } from "../api/queries";
import { send } from "../api/service";
import type { Tool } from "../api/types";
import { ResultPane } from "../call/ResultPane";
import { RunButton, useRunner } from "../call/runner";
import { startChat } from "../chat/chats";
import { findingsOf, useFindings } from "../findings/findings";
import { host } from "../format";
import { draftKey, useDraft } from "../input/draft";
import { InputPane, useInputTabs } from "../input/InputPane";
import { actOn } from "../page/actions";
import { OpenOrigin } from "../page/OriginView";
import { Button, IconButton } from "../parts/Button";
import { Counted } from "../parts/Choice";
import { InputAndResult } from "../parts/Layout";
import { Empty } from "../parts/Notice";
import { copyLink } from "../state/toasts";
import { findTool, select, type ToolAddress } from "../state/workbench";
import { Hints } from "./Hints";
import { Faulty, Gone, Ungated } from "./Notices";
import { ToolDetails } from "./ToolDetails";

export function ToolView({ address }: { address: ToolAddress }): ReactNode {
  const live = findTool(useTools(), address);
  const page = usePages().find(({ id }) => id === address.page);
  // A tool that goes, as on a reload or by its own call, stays on screen with its result.
  const [tool, setTool] = useState(live);
  if (live && live !== tool) setTool(live);
  if (tool) return <Bench tool={live ?? tool} gone={!live} />;
  return (
    <Empty
      icon={SearchX}
      title={`No open page has the tool ${address.name}`}
      actions={
        page ? (
          <Button icon={Stethoscope} onClick={() => select({ kind: "page", id: page.id })}>
            Why is it missing?
          </Button>
        ) : (
          <OpenOrigin origin={address.origin} />
        )
      }
    >
      It appears here as soon as a page of {host(address.origin)} registers it.
    </Empty>
  );
}

function Bench({ tool, gone }: { tool: Tool; gone: boolean }): ReactNode {
  const { origin, name, page, frame, document } = tool;
  const draft = useDraft(draftKey(origin, name), tool.inputSchema);
  const findings = findingsOf(useFindings().data ?? [], tool);
  const [tab, chooseTab] = useInputTabs();
  const runner = useRunner(`${page} ${origin} ${name}`, gone ? undefined : draft.input, (request, options) =>
    send("Run", { tool: name, scope: { page, frame, document }, ...request }, options),
  );
  return (
    <div className="pane">
      <header className="view-head">
        <div className="row">
          <h1 className="mono clip">{name}</h1>
          {tool.title && <span className="muted clip yields">{tool.title}</span>}
          <Hints definition={tool} polyfilled={tool.polyfilled} />
          <span className="grow" />
          <IconButton icon={MessageSquare} label="Chat with this page" disabled={gone} onClick={() => startChat(page)} />
          <IconButton
            icon={AppWindow}
            label="Show in the browser"
            disabled={gone}
            onClick={() => actOn(page, "reveal", name)}
          />
          <IconButton
            icon={Link2}
            label="Copy link"
            data-command="link"
            onClick={() => copyLink({ origin, tool: name })}
          />
        </div>
        <p className="description">{tool.description}</p>
        {gone ? <Gone tool={tool} /> : <Ungated tool={tool} />}
        <Faulty findings={findings} onShow={() => chooseTab("details")} />
      </header>
      <InputAndResult>
        <InputPane
          origin={origin}
          definition={tool}
          draft={draft}
          tabs={[tab, chooseTab]}
          details={{
            label: <Counted count={findings.length}>Details</Counted>,
            content: <ToolDetails tool={tool} findings={findings} />,
          }}
        >
          <RunButton runner={runner} label="Run" />
        </InputPane>
        <ResultPane runner={runner}>
          <Empty icon={Play} title="No result yet">
            Run the tool to see what it returns, and what happens in the page meanwhile.
          </Empty>
        </ResultPane>
      </InputAndResult>
    </div>
  );
}
