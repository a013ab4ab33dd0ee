import { X } from "lucide-react";
import type { ReactNode } from "react";
import { attempt, dismiss, useToasts } from "../state/toasts";
import { Button, IconButton } from "./Button";
import { firstClick } from "./clicks";
import { ToneIcon } from "./Notice";

export function Toasts(): ReactNode {
  const { toasts } = useToasts();
  return (
    <div className="toasts" aria-live="polite">
      {toasts.map(({ text, failed, undo }) => (
        <div key={text} className="toast">
          <ToneIcon tone={failed ? "error" : "ok"} />
          <p>{text}</p>
          {undo && <Button onClick={firstClick(() => attempt(undo()))}>Undo</Button>}
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(text)} />
        </div>
      ))}
    </div>
  );
}
