import type { ReactNode } from "react";
import type { Page } from "../api/types";
import { Badge } from "../parts/Notice";

export function PageState({ page: { state } }: { page: Page }): ReactNode {
  if (state === "crashed") return <Badge tone="error">crashed</Badge>;
  return state === "notResponding" && <Badge tone="warning">not responding</Badge>;
}
