import { X } from "lucide-react";
import type { ReactNode } from "react";
import { dismiss, useToasts } from "../state/toasts";
import { IconButton } from "./Button";
import { ToneIcon } from "./Notice";

export function Toasts(): ReactNode {
  const { toasts } = useToasts();
  return (
    <div className="toasts" aria-live="polite">
      {toasts.map(({ text, failed }) => (
        <div key={text} className="toast">
          <ToneIcon tone={failed ? "error" : "ok"} />
          <p>{text}</p>
          <IconButton icon={X} label="Dismiss" onClick={() => dismiss(text)} />
        </div>
      ))}
    </div>
  );
}
