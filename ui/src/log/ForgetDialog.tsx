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
  // Counted once. The plan fixes which calls go, whatever arrives or ages while the dialog is open.
  const { data: plan, error } = useReply("PlanForget", { filter: filter || "*" }, { gcTime: 0 });
  const forget = useMutation({
    mutationFn: (plan: string) => send("Forget", { plan }),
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
      onSubmit={() => plan && forget.mutate(plan.id)}
      action={
        <Button type="submit" look="danger" disabled={!plan?.calls} busy={forget.isPending}>
          Delete {plan && count(plan.calls, "call")}
        </Button>
      }
    >
      <p className="prose">
        This deletes every settled call{filter ? " that matches " : " in the log"}
        {filter && <code>{filter}</code>} as of now. It cannot be undone.
      </p>
      {!!plan?.conversations && (
        <p className="prose">It also deletes {count(plan.conversations, "conversation")} with one of these calls.</p>
      )}
      <Failure error={error ?? forget.error} />
    </Dialog>
  );
}
