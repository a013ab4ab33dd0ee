import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { read } from "../api/service";
import type { CallRow } from "../api/types";

const ROWS_EACH_SIDE = 200;
/** The tail is fetched again for every change, so it has only a few more rows than a tall screen. */
const TAIL_ROWS = 80;

/** The rows that are loaded: a part of the log that moves as the user scrolls. */
export type LoadedRows = { rows: CallRow[]; older: boolean; newer: boolean };

/** The rows around the call `anchor`, or with none the newest. */
export function useLoadedRows(filter: string, anchor: number | null): UseQueryResult<LoadedRows> {
  return useQuery({
    queryKey: ["Rows", filter, anchor],
    placeholderData: keepPreviousData,
    gcTime: 0,
    async queryFn() {
      const limit = anchor === null ? TAIL_ROWS : ROWS_EACH_SIDE;
      const [before, after] = await Promise.all([
        read("Rows", { filter, before: anchor, limit }),
        anchor === null ? [] : read("Rows", { filter, after: anchor - 1, limit }),
      ]);
      return { rows: [...before, ...after], older: before.length === limit, newer: after.length === limit };
    },
  });
}
