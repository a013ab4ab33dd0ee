import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { send } from "../api/service";
import { arriveAt } from "../page/actions";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Failure } from "../parts/Notice";
import { usePreferences } from "../state/preferences";
import { closeDialog } from "../state/workbench";

export function OpenDialog(): ReactNode {
  const [url, setUrl] = useState(usePreferences.getState().lastUrl);
  const open = useMutation({
    mutationFn: () => send("Open", { url: url.trim() }).then(arriveAt),
    onSuccess: () => usePreferences.setState({ lastUrl: url }),
  });
  return (
    <Dialog
      title="Open a URL"
      onSubmit={() => open.mutate(undefined, { onSuccess: closeDialog })}
      action={
        <Button type="submit" look="primary" disabled={!url.trim()} busy={open.isPending}>
          Open
        </Button>
      }
    >
      <input
        data-autofocus
        aria-label="URL"
        placeholder="localhost:3000"
        spellCheck={false}
        value={url}
        onChange={(event) => setUrl(event.target.value)}
      />
      <p className="muted">It opens in a separate browser with WebMCP turned on, which keeps its own logins.</p>
      <Failure error={open.error} />
    </Dialog>
  );
}
