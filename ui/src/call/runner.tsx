import { useMutation } from "@tanstack/react-query";
import { Play, Square, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";
import { isSettled, queries, useReply } from "../api/queries";
import { send } from "../api/service";
import type { Call, JsonValue, Run } from "../api/types";
import { Keys } from "../palette/Keys";
import { Button } from "../parts/Button";
import { usePreferences } from "../state/preferences";
import { attempt } from "../state/toasts";

type Overrides = Pick<Run, "force" | "skipValidation">;

export type Start = (
  request: Omit<Run, "tool" | "scope">,
  options: { onUpdate: (call: Call) => void },
) => Promise<Call>;

export type Runner = {
  /** The latest call that was started from this place. */
  id: number | undefined;
  call: Call | undefined;
  error: unknown;
  ready: boolean;
  run: () => void;
  /** Runs a call that was refused, overriding the reason. */
  runAnyway: () => void;
};

const useLatest = create<Record<string, number>>(() => ({}));

function keep(call: Call): void {
  queries.setQueryData<Call>(["Show", { id: call.id }], (known) =>
    known && isSettled(known) && !isSettled(call) ? known : call,
  );
}

export function useRunner(place: string, input: JsonValue | undefined, start: Start): Runner {
  const id = useLatest((latest) => latest[place]);
  const call = useReply("Show", { id: id ?? 0 }, { enabled: id !== undefined }).data;
  const timeoutMs = usePreferences((preferences) => preferences.timeoutMs);
  const { mutate, error, isPending, variables } = useMutation({
    // It is pending only until the call has an id. If the service goes after that, the banner says so.
    mutationFn: (overrides: Overrides) =>
      new Promise<Call>((started, failed) => {
        const onUpdate = (call: Call): void => (keep(call), started(call));
        start({ ...overrides, input: input!, timeoutMs }, { onUpdate }).then(onUpdate, failed);
      }),
    onSuccess: (call) => useLatest.setState({ [place]: call.id }),
  });
  return {
    id,
    call,
    error,
    ready: input !== undefined && !isPending,
    run: () => mutate({}),
    runAnyway: () => mutate({ ...variables, ...(call?.status === "denied" ? { force: true } : { skipValidation: true }) }),
  };
}

type RunProps = { runner: Runner; label: string; icon?: LucideIcon };

export function RunButton({ runner, label, icon = Play }: RunProps): ReactNode {
  const running = runner.call && !isSettled(runner.call);
  return (
    <Button look="primary" icon={icon} data-command="run" disabled={running || !runner.ready} onClick={runner.run}>
      {label}
      <Keys command="run" />
    </Button>
  );
}

export function CancelButton({ id }: { id: number }): ReactNode {
  return (
    <Button icon={Square} data-command="cancel" onClick={() => attempt(send("Cancel", { id }))}>
      Cancel
    </Button>
  );
}
