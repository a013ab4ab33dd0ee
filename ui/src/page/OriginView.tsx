import { useMutation } from "@tanstack/react-query";
import { Crosshair, Globe, Link2 } from "lucide-react";
import type { ReactNode } from "react";
import { usePages } from "../api/queries";
import { send } from "../api/service";
import { FiguresTable } from "../figures/Figures";
import { host } from "../format";
import { Button, IconButton } from "../parts/Button";
import { Part, Sheet } from "../parts/Layout";
import { Notice } from "../parts/Notice";
import { ClearRule, RuleToggle, useRuleMeaning } from "../rules/RuleToggle";
import { complain, copyLink } from "../state/toasts";
import { hasOrigin, update, useWorkbench } from "../state/workbench";
import { arriveAt } from "./actions";

export function OriginView({ origin }: { origin: string }): ReactNode {
  const isOpen = usePages().some((page) => hasOrigin(page, origin));
  const scoped = useWorkbench((state) => state.scope === origin);
  const meaning = useRuleMeaning(origin);
  return (
    <Sheet
      title={origin === "null" ? host(origin) : origin}
      actions={
        <>
          {!scoped && (
            <Button icon={Crosshair} onClick={() => update({ scope: origin })}>
              Show only this origin
            </Button>
          )}
          <IconButton icon={Link2} label="Copy link" data-command="link" onClick={() => copyLink({ origin })} />
        </>
      }
    >
      {!isOpen && (
        <Notice tone="info" action={<OpenOrigin origin={origin} />}>
          No page of this origin is open. Its past calls are in the log.
        </Notice>
      )}
      <Part title="Rule">
        <div className="row">
          <RuleToggle origin={origin} />
          <span className="muted">{meaning}</span>
          <ClearRule origin={origin} />
        </div>
      </Part>
      <Part title="Calls">
        <FiguresTable origin={origin} />
      </Part>
    </Sheet>
  );
}

export function OpenOrigin({ origin }: { origin: string }): ReactNode {
  const open = useMutation({ mutationFn: () => send("Open", { url: origin }).then(arriveAt), onError: complain });
  return (
    origin !== "null" && (
      <Button look="primary" icon={Globe} busy={open.isPending} title={origin} onClick={() => open.mutate()}>
        Open it
      </Button>
    )
  );
}
