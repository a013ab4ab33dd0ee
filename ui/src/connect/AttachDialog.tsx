import { useMutation } from "@tanstack/react-query";
import { Copy } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useReply } from "../api/queries";
import { send } from "../api/service";
import { Button, IconButton } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Part } from "../parts/Layout";
import { Badge, Failure } from "../parts/Notice";
import { copy } from "../state/toasts";
import { closeDialog } from "../state/workbench";
import { AwaitingConsent } from "./BrowserState";

export function AttachDialog(): ReactNode {
  // The user is expected to flip the browser's switch while this is open.
  const found = useReply("Discover", {}, { refetchInterval: 2000 }).data ?? [];
  const [endpoint, setEndpoint] = useState("");
  const { mutate, isPending, error } = useMutation({ mutationFn: (endpoint: string) => send("Attach", { endpoint }) });
  const attach = (endpoint: string): void => mutate(endpoint, { onSuccess: closeDialog });
  return (
    <Dialog
      title="Attach to a browser"
      onSubmit={() => attach(endpoint.trim())}
      action={
        <Button type="submit" look="primary" disabled={!endpoint.trim()} busy={isPending}>
          Attach
        </Button>
      }
    >
      {found.length > 0 && (
        <Part title="Found on this computer">
          <ul className="card">
            {found.map(({ name, profile, stale }) => (
              <li key={profile} className="row">
                <b className="nowrap">{name}</b>
                <span className="faint clip grow" title={profile}>
                  {profile}
                </span>
                {stale ? (
                  <Badge title="It left its port file behind">not running</Badge>
                ) : (
                  <Button aria-label={`Attach to ${name}`} disabled={isPending} onClick={() => attach(profile)}>
                    Attach
                  </Button>
                )}
              </li>
            ))}
          </ul>
        </Part>
      )}
      <Part title="Your everyday browser">
        <ol className="steps">
          <li>
            Open <Address text="chrome://inspect/#remote-debugging" /> and turn the switch on.
          </li>
          <li>It appears at the top of this dialog. Attach, then click Allow in the browser.</li>
          <li>
            Unless your page has a polyfill, enable <Address text="chrome://flags/#enable-webmcp-testing" />
          </li>
        </ol>
      </Part>
      <Part title="Or by address">
        <input
          data-autofocus
          aria-label="Port or address"
          placeholder="9222, http://…, ws://… or a profile folder"
          spellCheck={false}
          value={endpoint}
          onChange={(event) => setEndpoint(event.target.value)}
        />
      </Part>
      <AwaitingConsent />
      <Failure error={error} />
    </Dialog>
  );
}

function Address({ text }: { text: string }): ReactNode {
  return (
    <span className="address">
      <code>{text}</code>
      <IconButton icon={Copy} label={`Copy ${text}`} onClick={() => copy("the address", text)} />
    </span>
  );
}
