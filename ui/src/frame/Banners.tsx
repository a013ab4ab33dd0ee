import type { ReactNode } from "react";
import { useOutage } from "../api/live";
import { useStatus } from "../api/queries";
import { send } from "../api/service";
import { AwaitingConsent, LostBrowsers } from "../connect/BrowserState";
import { count } from "../format";
import { PageDialogs } from "../page/PageDialogs";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { attempt } from "../state/toasts";

export function Banners(): ReactNode {
  const outage = useOutage();
  const { log, rulesFault } = useStatus() ?? {};
  const { fault, unrecorded = 0 } = log ?? {};
  return (
    <div className="banners">
      {outage && (
        <Notice tone="error" action={<Button onClick={() => attempt(send("GetStatus", {}))}>Start it again</Button>}>
          {outage} No calls are being logged.
        </Notice>
      )}
      {(fault || unrecorded > 0) && (
        <Notice tone={fault ? "error" : "warning"}>
          {fault} {unrecorded > 0 && <b className="nowrap">{count(unrecorded, "call")} could not be recorded.</b>}
        </Notice>
      )}
      {rulesFault && <Notice tone="error">{rulesFault}</Notice>}
      <AwaitingConsent />
      <LostBrowsers />
      <PageDialogs />
    </div>
  );
}
