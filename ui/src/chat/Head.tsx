import { useMutation } from "@tanstack/react-query";
import { AppWindow, FilePlus, FlaskConical, PanelLeft, SquarePen, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { ConversationSummary } from "../api/types";
import { ModelPicker } from "../models/ModelPicker";
import { actOn } from "../page/actions";
import { Button, IconButton } from "../parts/Button";
import { firstClick } from "../parts/clicks";
import { Dialog } from "../parts/Dialog";
import { Menu } from "../parts/Menu";
import { Failure } from "../parts/Notice";
import { addTest, fileName } from "../reports/transfers";
import { usePreferences } from "../state/preferences";
import { complain } from "../state/toasts";
import { openDialog } from "../state/workbench";
import { deleteChat, startChat, useChat } from "./chats";
import { PageSelect } from "./pages";
import type { Setup } from "./setup";

type Props = { id: string; stored?: ConversationSummary; setup: Setup; onList: () => void };

export function Head({ id, stored, setup, onList }: Props): ReactNode {
  const { page } = setup;
  const isRunning = useChat(id, (chat) => chat.stop !== undefined);
  const [deleting, setDeleting] = useState<ConversationSummary | null>(null);
  return (
    <header className="bar chat-head">
      <span className="when-narrow">
        <IconButton icon={PanelLeft} label="List the conversations" onClick={onList} />
        <IconButton icon={SquarePen} label="Start a conversation" onClick={() => startChat()} />
      </span>
      <PageSelect id={id} setup={setup} disabled={isRunning} />
      <ModelPicker />
      <span className="grow" />
      {stored && <SaveButton stored={stored} disabled={isRunning} />}
      {(page ?? stored) && (
        <Menu
          label="More for this conversation"
          items={[
            !!page && { label: "Show the page in the browser", icon: AppWindow, run: () => actOn(page.id, "reveal") },
            !!stored && !isRunning && { label: "Save as test…", icon: FilePlus, run: () => askWhere(stored) },
            !!stored && { label: "Delete…", icon: Trash2, run: () => setDeleting(stored) },
          ]}
        />
      )}
      {deleting && <DeleteDialog stored={deleting} onClose={() => setDeleting(null)} />}
    </header>
  );
}

const askWhere = ({ id, title }: ConversationSummary): void =>
  openDialog({ kind: "saveTest", source: { conversation: id, title } });

/** It saves at once if the suite that the window remembers is for the same origin, and otherwise asks for one. */
function SaveButton({ stored, disabled }: { stored: ConversationSummary; disabled: boolean }): ReactNode {
  const { id, title, page } = stored;
  const suite = usePreferences(({ suitePath, suiteUrl }) => `${suiteUrl}/`.startsWith(`${page.origin}/`) && suitePath);
  const saving = useMutation({
    mutationFn: (path: string) => addTest({ conversation: id, title }, path),
    onError: complain,
  });
  return (
    <Button
      icon={FlaskConical}
      look="quiet"
      aria-label="Save as test"
      title={suite ? `Save as a test in ${fileName(suite)}` : "Save as a test"}
      data-command="saveChat"
      disabled={disabled}
      busy={saving.isPending}
      onClick={firstClick(() => (suite ? saving.mutate(suite) : askWhere(stored)))}
    >
      <span className="when-wide">Save as test</span>
    </Button>
  );
}

function DeleteDialog({ stored, onClose }: { stored: ConversationSummary; onClose: () => void }): ReactNode {
  const deleting = useMutation({ mutationFn: () => deleteChat(stored.id), onSuccess: onClose });
  return (
    <Dialog
      title="Delete this conversation?"
      onSubmit={() => deleting.mutate()}
      onCancel={onClose}
      action={
        <Button type="submit" look="danger" busy={deleting.isPending}>
          Delete
        </Button>
      }
    >
      <p>“{stored.title}” is removed from the disk. Its calls stay in the log.</p>
      <Failure error={deleting.error} />
    </Dialog>
  );
}
