import type { ReactNode } from "react";
import { SHARED, useReply } from "../api/queries";
import { fileName, useTransfers } from "./transfers";

export function Progress(): ReactNode {
  const running = useTransfers() > 0;
  const transfers = useReply("GetStatus", {}, { ...SHARED, refetchInterval: running && 300 }).data?.transfers;
  return (
    running &&
    transfers?.map(({ path, progress }) => (
      <label key={path} className="row muted">
        <span className="clip">{fileName(path)}</span>
        <progress value={progress} />
        {Math.floor(progress * 100)}%
      </label>
    ))
  );
}
