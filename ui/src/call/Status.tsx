import {
  Ban,
  Check,
  CircleHelp,
  CircleSlash,
  Hand,
  LoaderCircle,
  TriangleAlert,
  X,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Call, CallStatus } from "../api/types";

const LOOKS: Record<CallStatus, [LucideIcon, string]> = {
  asking: [Hand, "warning"],
  running: [LoaderCircle, "info"],
  ok: [Check, "ok"],
  error: [X, "error"],
  invalid: [TriangleAlert, "warning"],
  denied: [Ban, "error"],
  canceled: [CircleSlash, ""],
  lost: [CircleHelp, "warning"],
};

type Props = { call: Pick<Call, "status" | "awaitsPerson" | "inferred"> };

export function Status({ call: { status, awaitsPerson, inferred } }: Props): ReactNode {
  const [Icon, tone] = inferred ? [CircleHelp, "warning"] : LOOKS[status];
  return (
    <span className={`status toned ${tone}`}>
      <Icon className={status === "running" ? "spinner" : undefined} />
      {inferred ? "inferred" : status === "running" && awaitsPerson ? "waiting" : status}
    </span>
  );
}
