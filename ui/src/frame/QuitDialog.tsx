import type { ReactNode } from "react";
import { quit } from "../api/desktop";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { attempt } from "../state/toasts";

export function QuitDialog({ origins }: { origins: string[] }): ReactNode {
  return (
    <Dialog
      title="Quit, and lift the rules?"
      onSubmit={() => attempt(quit(true))}
      action={
        <Button type="submit" look="danger">
          Quit anyway
        </Button>
      }
    >
      <p>These origins are open under Deny or Ask. Once the inspector has let go, any caller can run their tools.</p>
      <ul className="bullets">
        {origins.map((origin) => (
          <li key={origin}>{origin}</li>
        ))}
      </ul>
    </Dialog>
  );
}
