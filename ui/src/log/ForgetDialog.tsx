import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useReply } from "../api/queries";
import { send } from "../api/service";
import { count } from "../format";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Failure } from "../parts/Notice";
import { tell } from "../state/toasts";
import { update, useLogFilter } from "../state/workbench";

export function ForgetDialog(): ReactNode {
  const filter = useLogFilter();
  const { data: calls, error } = useReply("Count", { filter });
  const forget = useMutation({
    mutationFn: () => send("Forget", { filter: filter || "*" }),
    onSuccess(deleted) {
      update(({ selection }) => ({
        dialog: null,
        marked: [],
        selection: selection?.kind === "call" ? null : selection,
      }));
      tell(`Deleted ${count(deleted, "call")}`);
    },
  });
  return (
    <Dialog
      title="Delete calls from the log?"
      onSubmit={forget.mutate}
      action={
        <Button type="submit" look="danger" disabled={!calls} busy={forget.isPending}>
          Delete {calls !== undefined && count(calls, "call")}
        </Button>
      }
    >
      <p className="prose">
        This deletes every call{filter ? " that matches " : " in the log"}
        {filter && <code>{filter}</code>}. It cannot be undone.
      </p>
      <Failure error={error ?? forget.error} />
    </Dialog>
  );
}
