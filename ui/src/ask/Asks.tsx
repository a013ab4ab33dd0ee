import { useEffect, useState, type ReactNode } from "react";
import { comeForward } from "../api/desktop";
import { useReply } from "../api/queries";
import type { Call } from "../api/types";
import { attempt } from "../state/toasts";
import { Ask } from "./Ask";
import "./ask.css";

/** Shows the oldest waiting call. One that the user has typed into stays after it ends, so that the text is not lost. */
export function Asks(): ReactNode {
  const asks = useReply("Asks", {}).data ?? [];
  const [kept, setKept] = useState<Call | null>(null);
  const waiting = asks.length > 0;
  useEffect(() => {
    if (waiting) attempt(comeForward());
  }, [waiting]);
  const call = kept ? (asks.find(({ uid }) => uid === kept.uid) ?? kept) : asks[0];
  return call && <Ask key={call.uid} call={call} asks={asks} keep={(keeps) => setKept(keeps ? call : null)} />;
}
