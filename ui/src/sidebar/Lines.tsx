import { ChevronRight, Globe, ShieldOff, SquareFunction, TextCursorInput, Unplug } from "lucide-react";
import type { ReactNode } from "react";
import type { Browser, Page, Tool } from "../api/types";
import { detach } from "../connect/BrowserState";
import { findingsOf, gravest, useFindings } from "../findings/findings";
import { count, host } from "../format";
import { PageState } from "../page/PageState";
import { IconButton, Spinner } from "../parts/Button";
import { Badge, ToneIcon } from "../parts/Notice";
import { ClearRule, exactly, isUnbound, RuleToggle, useRule } from "../rules/RuleToggle";
import { POLICY_NAMES, useExceptions } from "../rules/wording";
import { select, selectTool } from "../state/workbench";

export function BrowserLine({ browser }: { browser: Browser }): ReactNode {
  const { name, endpoint, state, headless } = browser;
  const product = name.replace(/\/(\d+).*/, " $1") || "Browser";
  return (
    <div className="line browser-line">
      <span className="caption clip" title={`${name} ${endpoint ?? ""}`}>
        {product}
        {headless && " · headless"}
        {endpoint && state === "connected" && " · attached"}
      </span>
      {state === "lost" && <Badge tone="error">lost</Badge>}
      {state === "awaitingConsent" && <Badge tone="warning">awaiting consent</Badge>}
      <span className="grow" />
      <IconButton
        icon={Unplug}
        label={`${endpoint ? "Detach from" : "Close"} ${product}`}
        onClick={() => detach(browser)}
      />
    </div>
  );
}

type PageProps = { page: Page; selected: boolean; folded: boolean; onFold: () => void };

export function PageLine({ page, selected, folded, onFold }: PageProps): ReactNode {
  const { id, title, url, toolCount, state } = page;
  const findings = useFindings().data?.filter((finding) => finding.page === id) ?? [];
  const severity = gravest(findings);
  return (
    <div className={`line page-line ${selected ? "selected" : ""}`}>
      {toolCount > 0 ? (
        <IconButton icon={ChevronRight} label={`Tools of ${title}`} aria-expanded={!folded} onClick={onFold} />
      ) : (
        <span className="page-icon">{state === "loading" ? <Spinner /> : <Globe />}</span>
      )}
      <button type="button" data-stop aria-current={selected} title={url} onClick={() => select({ kind: "page", id })}>
        <span className={`clip grow ${toolCount > 0 ? "" : "muted"}`}>{title || url}</span>
        <PageState page={page} />
        {severity && severity !== "info" && <ToneIcon tone={severity} />}
        {toolCount > 0 && <span className="faint">{toolCount}</span>}
      </button>
    </div>
  );
}

export function OriginLine({ origin, tools }: { origin: string; tools: Tool[] }): ReactNode {
  const policy = useRule(origin);
  const exceptions = useExceptions(origin).length;
  const withoutRule = exceptions > 0 ? count(exceptions, "exception") : "No rule";
  const inherited = origin === "null" && tools[0]?.rule;
  return (
    <div className="line origin-line">
      <div className="grow">
        <button type="button" className="clip" title={origin} onClick={() => select({ kind: "origin", origin })}>
          {host(origin)}
        </button>
        {policy ? (
          <ClearRule origin={origin} />
        ) : (
          <p className="faint clip">{inherited ? `${POLICY_NAMES[inherited]}, as its parent` : withoutRule}</p>
        )}
      </div>
      <RuleToggle origin={origin} />
    </div>
  );
}

const POLICY_TONES = { allow: "ok", ask: "warning", deny: "error" } as const;

export function ToolLine({ tool, selected }: { tool: Tool; selected: boolean }): ReactNode {
  const { origin, name, rule } = tool;
  const findings = findingsOf(useFindings().data ?? [], tool);
  const [own, ofOrigin] = [useRule(origin, exactly(name)), useRule(origin)];
  const excepted = own !== null || (origin !== "null" && rule !== ofOrigin);

  const Kind = tool.kind === "form" ? TextCursorInput : SquareFunction;

  return (
    <button
      type="button"
      className={`line tool-line ${selected ? "selected" : ""}`}
      data-stop
      aria-current={selected}
      tabIndex={selected ? 0 : -1}
      title={tool.description.slice(0, 300)}
      onClick={() => selectTool(tool)}
    >
      <Kind role="img" aria-label={tool.kind} />
      <span className="mono clip grow">{name}</span>
      {tool.polyfilled && <span className="faint small">polyfill</span>}
      {isUnbound(tool) && (
        <ShieldOff className="toned warning" role="img" aria-label="The rule does not bind other callers" />
      )}
      {excepted && rule && (
        <Badge tone={POLICY_TONES[rule]} title="An exception for this tool">
          {rule}
        </Badge>
      )}
      {findings.length > 0 && (
        <Badge tone={gravest(findings)} title={count(findings.length, "finding")}>
          {findings.length}
        </Badge>
      )}
    </button>
  );
}
