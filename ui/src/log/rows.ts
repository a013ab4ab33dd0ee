import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { read } from "../api/service";
import type { CallRow } from "../api/types";

const REACH = 200;

/** The rows that are loaded: a stretch of the log that slides as the user scrolls, however long the log is. */
export type Stretch = { rows: CallRow[]; older: boolean; newer: boolean };

/** The rows around the call `anchor`, or with none the newest. */
export function useStretch(filter: string, anchor: number | null): UseQueryResult<Stretch> {
  return useQuery({
    queryKey: ["Rows", filter, anchor],
    placeholderData: keepPreviousData,
    gcTime: 0,
    async queryFn() {
      const [before, after] = await Promise.all([
        read("Rows", { filter, before: anchor, limit: REACH }),
        anchor === null ? [] : read("Rows", { filter, after: anchor - 1, limit: REACH }),
      ]);
      return { rows: [...before, ...after], older: before.length === REACH, newer: after.length === REACH };
    },
  });
}
