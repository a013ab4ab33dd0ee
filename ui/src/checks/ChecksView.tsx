import type { ReactNode } from "react"; export function ChecksView(): ReactNode { return null; }
