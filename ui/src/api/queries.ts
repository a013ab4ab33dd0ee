import { QueryClient, useQuery, type UseQueryOptions, type UseQueryResult } from "@tanstack/react-query";
import { read, type Arguments, type Operation } from "./service";
import type { Call, Page, Replies, Tool } from "./types";

export const queries = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: false, refetchOnWindowFocus: false, gcTime: 10_000 },
    mutations: { networkMode: "always" },
  },
});

type Options<T> = Omit<UseQueryOptions<T>, "queryKey" | "queryFn">;

/** The reply to a request, which `live.ts` keeps current. */
export function useReply<O extends Operation>(
  operation: O,
  args: Arguments<O>,
  options?: Options<Replies[O]>,
): UseQueryResult<Replies[O]> {
  return useQuery({
    queryKey: [operation, args],
    queryFn: ({ signal }) => read(operation, args, { signal }),
    ...options,
  });
}

const NONE: never[] = [];
export const SHARED = { staleTime: Infinity };

export const usePages = (): Page[] => useReply("Pages", {}, SHARED).data ?? NONE;
export const useTools = (): Tool[] => useReply("Tools", { scope: {} }, SHARED).data ?? NONE;
export const useStatus = (): Replies["GetStatus"] | undefined => useReply("GetStatus", {}, SHARED).data;
export const useRules = (): Replies["Rules"] => useReply("Rules", {}, SHARED).data ?? NONE;

export const isSettled = (call: Pick<Call, "status">): boolean => call.status !== "asking" && call.status !== "running";
