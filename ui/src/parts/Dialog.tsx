import { useLayoutEffect, useRef, type ReactNode } from "react";
import { closeDialog } from "../state/workbench";

type ModalProps = { label: string; className?: string; onCancel?: () => void; children: ReactNode };

/** Focus goes to the element with `data-autofocus`, or else to the dialog: never to a button by accident. */
export function Modal({ label, className, onCancel = closeDialog, children }: ModalProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current!;
    dialog.showModal();
    const first = dialog.querySelector<HTMLElement>("[data-autofocus]") ?? dialog;
    first.focus();
    if (first instanceof HTMLInputElement) first.select();
    return () => dialog.close();
  }, []);
  return (
    <dialog
      ref={ref}
      tabIndex={-1}
      aria-label={label}
      className={className}
      onCancel={(event) => {
        event.preventDefault();
        onCancel();
      }}
    >
      {children}
    </dialog>
  );
}

type Props = {
  title: string;
  /** The button that submits. */
  action: ReactNode;
  onSubmit: () => void;
  onCancel?: () => void;
  children: ReactNode;
};

export function Dialog({ title, action, onSubmit, onCancel = closeDialog, children }: Props): ReactNode {
  return (
    <Modal label={title} onCancel={onCancel}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        <h2>{title}</h2>
        <div className="dialog-body">{children}</div>
        <footer>
          <button type="button" className="button" onClick={onCancel}>
            Cancel
          </button>
          {action}
        </footer>
      </form>
    </Modal>
  );
}

type DoneProps = { label: string; title: string; onClose: () => void; children: ReactNode };

/** Says what has been done, which leaves nothing to cancel. */
export function DoneDialog({ label, title, onClose, children }: DoneProps): ReactNode {
  return (
    <Modal label={label} onCancel={onClose}>
      <h2>{title}</h2>
      <div className="dialog-body">{children}</div>
      <footer>
        <button type="button" className="button primary" data-autofocus onClick={onClose}>
          Done
        </button>
      </footer>
    </Modal>
  );
}
