import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowLeft, ChevronLeft, ChevronRight, CircleSlash, Pencil } from "lucide-react";
import { useMemo, type ReactNode } from "react";
import { describeCall, type Source } from "../api/checks";
import { useTools } from "../api/queries";
import { send } from "../api/service";
import type { Call, StepReport } from "../api/types";
import { CallInput } from "../call/CallInput";
import { ResultPane } from "../call/ResultPane";
import { host, pretty } from "../format";
import { draftKey, replaceDraft } from "../input/draft";
import { Button, IconButton } from "../parts/Button";
import { InputAndResult } from "../parts/Layout";
import { Badge, Empty, Failure, Notice } from "../parts/Notice";
import { complain, offerUndo, tell } from "../state/toasts";
import { findTool, selectTool, update } from "../state/workbench";
import { serve, serveAndOpen, useIsBusy } from "./jobs";
import { useIsCurrent } from "./results";
import { show, type OpenStep } from "./view";

/** A step of a case, as a logged call is shown. */
export function StepView({ source, step: open }: { source: Source; step: OpenStep }): ReactNode {
  const { run, caseName, caseUrl, steps, at } = open;
  const step = steps[at]!;
  const { tool, input, call, failure } = step;
  const url = call?.url || caseUrl;
  const isCurrent = useIsCurrent(run);
  const go = (at: number): void => show({ step: { ...open, at } });
  return (
    <div className="pane">
      <header className="view-head">
        <div className="row">
          <IconButton icon={ArrowLeft} label="Back to the cases" onClick={() => show({ step: null })} />
          <h1 className="mono clip">{tool}</h1>
          {!isCurrent && <Badge tone="warning">outdated</Badge>}
          <span className="muted clip grow" title={url}>
            {caseName} · {host(url)}
          </span>
          <span className="muted nowrap">
            Call {at + 1} of {steps.length}
          </span>
          <IconButton icon={ChevronLeft} label="Previous call" disabled={at === 0} onClick={() => go(at - 1)} />
          <IconButton icon={ChevronRight} label="Next call" disabled={!steps[at + 1]} onClick={() => go(at + 1)} />
        </div>
        {failure && (
          <Notice tone="error">
            <p className="description">{failure}</p>
          </Notice>
        )}
      </header>
      <InputAndResult key={at}>
        <CallInput input={input} definition={call?.definition ?? null}>
          <ByHand source={source} step={step} url={url} />
        </CallInput>
        {call ? (
          <Result step={step} call={call} />
        ) : (
          <ResultPane>
            <Empty icon={CircleSlash} title="No result" />
          </ResultPane>
        )}
      </InputAndResult>
    </div>
  );
}

function Result({ step: { diff }, call }: { step: StepReport; call: Call }): ReactNode {
  const { data, error } = useQuery({ queryKey: ["describeCall", call.uid], queryFn: () => describeCall(call) });
  const shown = useMemo(
    () => data && { logged: { ...call, notes: data.notes }, step: { parts: data.parts, diff } },
    [call, data, diff],
  );
  return shown ? <ResultPane {...shown} /> : <Failure error={error} />;
}

/** Takes the input to the tool's own view, and opens its page if none has it. It makes no call. */
function ByHand({ source, step, url }: { source: Source; step: StepReport; url: string }): ReactNode {
  const [origin, name] = [step.call?.origin ?? (URL.canParse(url) ? new URL(url).origin : null), step.tool];
  const tools = useTools();
  const isBusy = useIsBusy();
  async function go(origin: string): Promise<void> {
    const isOpen = findTool(tools, { origin, name });
    if (!(await (isOpen ? serve(source) : serveAndOpen(source, url)))) return;
    if (!isOpen && !findTool(await send("Tools", { scope: {} }), { origin, name })) {
      complain(`The page has no ${name} yet. The input is kept for when it appears.`);
    }
    const [key, text] = [draftKey(origin, name), pretty(step.input)];
    const old = replaceDraft(key, text);
    if (old && old !== text) offerUndo(`Replaced your input for ${name}`, async () => replaceDraft(key, old));
    if (text.includes("[redacted]")) tell("The input has a redacted secret: type it in before you run.");
    update(({ scope }) => ({ scope: scope === origin ? scope : null }));
    selectTool({ origin, name });
  }
  const { mutate, isPending } = useMutation({ mutationFn: go, onError: complain });
  return (
    <Button look="primary" icon={Pencil} disabled={!origin || isBusy} busy={isPending} onClick={() => mutate(origin!)}>
      Edit and run by hand
    </Button>
  );
}
