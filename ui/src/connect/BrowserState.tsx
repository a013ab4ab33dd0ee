import type { ReactNode } from "react";
import { useStatus } from "../api/queries";
import { send } from "../api/service";
import type { Browser, BrowserState } from "../api/types";
import { Button } from "../parts/Button";
import { Notice } from "../parts/Notice";
import { attempt } from "../state/toasts";
import { openDialog } from "../state/workbench";

export const detach = ({ id }: Browser): void => attempt(send("Detach", { browser: id }));

const useBrowsers = (state: BrowserState): Browser[] =>
  useStatus()?.browsers.filter((browser) => browser.state === state) ?? [];

export function AwaitingConsent(): ReactNode {
  return useBrowsers("awaitingConsent").map((browser) => (
    <Notice key={browser.id} tone="info" action={<Button onClick={() => detach(browser)}>Stop waiting</Button>}>
      Waiting for you to allow this in Chrome. Look for its dialog, and click Allow.
    </Notice>
  ));
}

export function LostBrowsers(): ReactNode {
  async function comeBack({ id, endpoint }: Browser): Promise<void> {
    await send("Detach", { browser: id });
    if (endpoint) await send("Attach", { endpoint });
    else openDialog({ kind: "open" });
  }
  return useBrowsers("lost").map((browser) => (
    <Notice
      key={browser.id}
      tone="warning"
      action={
        <>
          <Button onClick={() => attempt(comeBack(browser))}>{browser.endpoint ? "Attach again" : "Open a URL"}</Button>
          <Button look="quiet" onClick={() => detach(browser)}>
            Dismiss
          </Button>
        </>
      }
    >
      The connection to {browser.name || "the browser"} was lost.
    </Notice>
  ));
}
