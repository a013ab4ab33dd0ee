import { useEffect, useState } from "react";

const QUIET_MS = 800;

/**
 * Whether a button marked `data-guarded` may act. An ask interrupts whatever the user was doing, so those buttons
 * wait until keys and clicks have paused: input that was meant for something else only makes them wait longer.
 */
export function useArmed(): boolean {
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    let quiet = false;
    let timer: number | undefined;
    const set = (value: boolean): void => setArmed((quiet = value));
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
      listening.abort();
      clearTimeout(timer);
    };
  }, []);
  return armed;
}
