import type { ReactNode } from "react";
import type { Page } from "../api/types";
import { Badge } from "../parts/Notice";

export function PageState({ page: { state, dialog } }: { page: Page }): ReactNode {
  if (dialog) return <Badge tone="warning">dialog</Badge>;
  if (state === "crashed") return <Badge tone="error">crashed</Badge>;
  return state === "notResponding" && <Badge tone="warning">not responding</Badge>;
}
