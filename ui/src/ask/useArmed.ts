import { useEffect, useState } from "react";

const QUIET_MS = 800;

let openAsks = 0;
let lastClosedAt = -Infinity;

/**
 * Whether an ask's buttons may act. An ask interrupts whatever the user was doing, so the approval, which is marked
 * `data-guarded`, waits until keys and clicks have paused. Deny waits for one such pause if the ask has just taken
 * the place of another, since a double click or a held Escape was meant for that one.
 */
export function useArmed(): { approve: boolean; deny: boolean } {
  const [approve, setApprove] = useState(false);
  const [deny, setDeny] = useState(() => openAsks === 0 && performance.now() - lastClosedAt > QUIET_MS);
  useEffect(() => {
    openAsks++;
    let quiet = false;
    let timer: number | undefined;
    function set(value: boolean): void {
      setApprove((quiet = value));
      if (value) setDeny(true);
    }
    function restart(): void {
      set(false);
      clearTimeout(timer);
      timer = setTimeout(() => set(true), QUIET_MS);
    }
    function onKey({ key, repeat, target }: KeyboardEvent): void {
      const presses = (key === "Enter" || key === " ") && !repeat && (target as Element).matches("[data-guarded]");
      if (!quiet || !presses) restart();
    }
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    addEventListener("keydown", onKey, options);
    addEventListener("pointerdown", () => quiet || restart(), options);
    // The click that raises the window is not an answer.
    addEventListener("focus", restart, { signal: listening.signal });
    timer = setTimeout(() => set(true), QUIET_MS);
    return () => {
      openAsks--;
      lastClosedAt = performance.now();
      listening.abort();
      clearTimeout(timer);
    };
  }, []);
  return { approve, deny };
}
