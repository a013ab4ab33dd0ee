import { useEffect, useState, type ReactNode } from "react";
import { useReply } from "../api/queries";
import { ASK_SECONDS } from "../api/types";
import { Notice } from "../parts/Notice";

const URGENT_SECONDS = 10;

export function Countdown({ until }: { until: string }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 250);
    return () => clearInterval(timer);
  }, []);
  const left = Math.min(Math.max(0, Math.round((Date.parse(until) - now) / 1000)), ASK_SECONDS);
  return (
    <p className={`countdown row ${left <= URGENT_SECONDS ? "toned warning" : "muted"}`} role="timer">
      <span className="time-left">
        <span style={{ width: `${(100 * left) / ASK_SECONDS}%` }} />
      </span>
      Denied in {left} s unless you answer. Typing starts the time again.
    </p>
  );
}

/** Why a call that the user was answering waits no longer. */
export function Ended({ id }: { id: number }): ReactNode {
  const { data: call, error } = useReply("Show", { id });
  const reason = error ? "The service has stopped." : call && (call.error?.message ?? "It was allowed elsewhere.");
  return (
    <Notice tone="warning">
      <b>This call no longer waits, and what you typed was not sent.</b> {reason}
    </Notice>
  );
}
