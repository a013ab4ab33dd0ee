import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { read } from "../api/service";
import type { CallRow } from "../api/types";

const REACH = 200;
/** The newest rows are fetched again on every change, so there are only about as many as a tall screen shows. */
const TAIL = 80;

/** The rows that are loaded: a range of the log that moves as the user scrolls, however long the log is. */
export type Stretch = { rows: CallRow[]; older: boolean; newer: boolean };

/** The rows around the call `anchor`, or with none the newest. */
export function useStretch(filter: string, anchor: number | null): UseQueryResult<Stretch> {
  return useQuery({
    queryKey: ["Rows", filter, anchor],
    placeholderData: keepPreviousData,
    gcTime: 0,
    async queryFn() {
      const limit = anchor === null ? TAIL : REACH;
      const [before, after] = await Promise.all([
        read("Rows", { filter, before: anchor, limit }),
        anchor === null ? [] : read("Rows", { filter, after: anchor - 1, limit }),
      ]);
      return { rows: [...before, ...after], older: before.length === limit, newer: after.length === limit };
    },
  });
}
