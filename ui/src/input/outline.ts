import { queryOptions } from "@tanstack/react-query";
import { read } from "../api/service";
import type { JsonValue } from "../api/types";

const identities = new WeakMap<object, number>();
let lastIdentity = 0;

/** A number for each schema object. A query's key is hashed on every keystroke, so it must not hold the schema. */
export function identity(schema: JsonValue): number {
  if (schema === null || typeof schema !== "object") return 0;
  if (!identities.has(schema)) identities.set(schema, ++lastIdentity);
  return identities.get(schema)!;
}

/** The service reads each schema once, so that typing never waits for it. */
export const outlineQuery = (schema: JsonValue) =>
  queryOptions({
    queryKey: ["ReadSchema", identity(schema)],
    queryFn: () => read("ReadSchema", { schema }),
    staleTime: Infinity,
  });
