import { useMutation } from "@tanstack/react-query";
import { Bookmark, BookmarkPlus, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useReply } from "../api/queries";
import { send } from "../api/service";
import type { JsonValue } from "../api/types";
import { Button, IconButton } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { Menu } from "../parts/Menu";
import { Failure } from "../parts/Notice";

type Props = { origin: string; tool: string; input: JsonValue | undefined; onLoad: (input: JsonValue) => void };

export function SavedInputs({ origin, tool, input, onLoad }: Props): ReactNode {
  const { data: saved = [], refetch } = useReply("SavedInputs", { origin, tool });
  const [name, setName] = useState<string | null>(null);
  const close = (): void => setName(null);
  const save = useMutation({
    mutationFn: (entry: { name: string; input?: JsonValue }) => send("SaveInput", { origin, tool, ...entry }),
    onSuccess: () => refetch(),
  });
  return (
    <>
      <Menu
        label="Saved inputs"
        icon={Bookmark}
        items={[
          ...saved.map(({ name, input }) => ({ label: name, icon: Bookmark, run: () => onLoad(input) })),
          {
            label: saved.length > 0 ? "Save or delete…" : "Save this input…",
            icon: BookmarkPlus,
            run: () => setName(""),
          },
        ]}
      />
      {name !== null && (
        <Dialog
          title="Save this input"
          onCancel={close}
          onSubmit={() => save.mutate({ name: name.trim(), input }, { onSuccess: close })}
          action={
            <Button type="submit" look="primary" disabled={!name.trim() || input === undefined}>
              {saved.some((entry) => entry.name === name.trim()) ? "Replace" : "Save"}
            </Button>
          }
        >
          <input
            data-autofocus
            aria-label="Name"
            placeholder="Name"
            value={name}
            onChange={(e) => setName(e.target.value)}
          />
          {saved.length > 0 && (
            <ul className="card">
              {saved.map(({ name }) => (
                <li key={name} className="row">
                  <span className="clip grow">{name}</span>
                  <IconButton icon={Trash2} label={`Delete ${name}`} onClick={() => save.mutate({ name })} />
                </li>
              ))}
            </ul>
          )}
          <Failure error={save.error} />
        </Dialog>
      )}
    </>
  );
}
