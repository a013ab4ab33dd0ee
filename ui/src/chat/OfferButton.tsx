import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Pencil, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { previewOffer } from "../api/chat";
import { useTools } from "../api/queries";
import type { Overrides, Page } from "../api/types";
import { OverridesDialog } from "../evals/OverridesDialog";
import { count } from "../format";
import { Button, IconButton } from "../parts/Button";
import { Modal } from "../parts/Dialog";
import { Failure } from "../parts/Notice";
import { useChats } from "./chats";
import { OfferedTools } from "./OfferedTools";
import type { Setup } from "./setup";

/** Says what the next step would offer, and opens it, with the editor of overrides. */
export function OfferButton({ page, setup: { model, overrides } }: { page: Page; setup: Setup }): ReactNode {
  const all = useTools().filter((tool) => tool.page === page.id);
  const { data: offer, error } = useQuery({
    queryKey: ["Offer", page.id, model, overrides],
    queryFn: () => previewOffer(page.id, model, overrides),
    placeholderData: keepPreviousData,
  });
  const [dialog, setDialog] = useState<"offer" | "overrides" | null>(null);

  const denied = all.filter((tool) => tool.rule === "deny");
  const leftOut = [...(offer?.leftOut ?? []), ...denied.map(({ name }) => ({ tool: name, reason: "A rule denies it." }))];
  const edited = Object.keys(overrides).length;
  const setOverrides = (value: Overrides): void =>
    useChats.setState((state) => ({ overrides: { ...state.overrides, [page.origin]: value } }));
  const facts = [
    offer ? count(offer.tools.length, "tool") : "Tools",
    leftOut.length > 0 && `${leftOut.length} left out`,
    edited > 0 && `${edited} edited`,
  ];
  return (
    <>
      <Button look="link" data-command="offer" title="What the model is offered" onClick={() => setDialog("offer")}>
        {facts.filter(Boolean).join(", ")}
      </Button>
      {dialog === "offer" && (
        <Modal label="What the model is offered" className="sheet-dialog" onCancel={() => setDialog(null)}>
          <header className="row">
            <h2 className="clip grow">What the model is offered</h2>
            {edited > 0 && <Button onClick={() => setOverrides({})}>Drop the edits</Button>}
            <Button icon={Pencil} disabled={all.length === 0} onClick={() => setDialog("overrides")}>
              Try other words
            </Button>
            <IconButton icon={X} label="Close" onClick={() => setDialog(null)} />
          </header>
          <div className="scroll padded stack">
            <Failure error={error} />
            {offer && <OfferedTools tools={offer.tools} leftOut={leftOut} />}
          </div>
        </Modal>
      )}
      {dialog === "overrides" && all.length > 0 && (
        <OverridesDialog tools={all} value={overrides} onChange={setOverrides} onClose={() => setDialog("offer")} />
      )}
    </>
  );
}
