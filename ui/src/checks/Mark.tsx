import { Circle, CircleCheck, CircleMinus, CircleX, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import type { CaseStatus } from "../api/types";

const LOOKS = {
  passed: [CircleCheck, "toned ok"],
  failed: [CircleX, "toned error"],
  skipped: [CircleMinus, "faint"],
  running: [LoaderCircle, "toned info spinner"],
  "not run": [Circle, "faint unrun"],
} as const;

type Props = { status: CaseStatus | "running" | undefined; isCurrent: boolean };

/** An outdated result keeps its shape and loses its colour. */
export function Mark({ status, isCurrent }: Props): ReactNode {
  const [Icon, look] = LOOKS[status ?? "not run"];
  const isOutdated = status && status !== "running" && !isCurrent;
  const label = isOutdated ? `outdated: ${status} earlier` : (status ?? "not run");
  return (
    <Icon className={isOutdated ? "faint" : look} role="img" aria-label={label}>
      <title>{label}</title>
    </Icon>
  );
}
