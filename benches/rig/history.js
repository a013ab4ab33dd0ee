// A made-up log of any length, with filters and the calls that each must find.
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";

const TOOLS = ["search", "add_to_cart", "add_note", "checkout", "track_order", "review", "sign_in", "compare"];
const GOODS = ["lamp", "mug", "chair", "kettle", "rug", "clock", "vase"];
const START = Date.parse("2026-01-01T00:00:00Z");
const PAUSE_MS = 5000;
/** As many as the window asks for. */
export const PAGE = 200;

const uid = (id) => `00000000-0000-7000-8000-${id.toString(16).padStart(12, "0")}`;
const startOf = (id) => new Date(START + id * PAUSE_MS).toISOString();
/** Spreads ids evenly over 0 to 1, in a way of its own for each salt. */
const chance = (id, salt) => (id * Math.sqrt(salt)) % 1;
const pick = (choices, id, salt) => choices[Math.floor(chance(id, salt) * choices.length)];

function factsOf(id) {
  return {
    id,
    tool: pick(TOOLS, id, 2),
    origin: `https://shop${pick([1, 2, 3, 4, 5], id, 3)}.test`,
    kind: pick(["user", "agent", "other"], id, 5),
    goods: pick(GOODS, id, 7),
    failed: chance(id, 11) < 0.05,
    navigated: chance(id, 13) < 0.05,
    durationMs: Math.round(10 * 1000 ** chance(id, 17)) / 10,
    isRare: id === 77,
  };
}

function callOf({ id, tool, origin, kind, goods, failed, navigated, durationMs, isRare }) {
  const inputSchema = { type: "object", properties: { query: { type: "string" }, order: { type: "string" } } };
  const unset = { title: null, outputSchema: null, annotations: {} };
  return {
    ...{ version: 1, id, uid: uid(id), startedAt: startOf(id), durationMs, origin, url: `${origin}/`, tool, navigated },
    caller: { kind, name: kind === "agent" ? "assistant" : null },
    status: failed ? "error" : "ok",
    input: { query: isRare ? `${goods} zeppelin` : goods, order: `ref${id}` },
    output: failed ? null : { items: [{ name: `Blue ${goods}`, price: (id % 9000) / 100 }], note: "Ships in two days" },
    error: failed ? { message: "Out of stock", stack: null } : null,
    definition: { name: tool, description: `The shop's ${tool}.`, inputSchema, ...unset, kind: "script" },
  };
}

/** Each filter, with the same test in JavaScript. */
export const FILTERS = [
  ["", () => true],
  ["origin:shop2.test", ({ origin }) => origin === "https://shop2.test"],
  ["tool:add_*", ({ tool }) => tool.startsWith("add_")],
  ["status:error", ({ failed }) => failed],
  ["-status:ok caller:agent tool:review", ({ failed, kind, tool }) => failed && kind === "agent" && tool === "review"],
  ["is:navigated", ({ navigated }) => navigated],
  ["since:2026-01-01T01:00:00Z until:2026-01-01T02:00:00Z", ({ id }) => id >= 720 && id < 1440],
  ["slower:500ms", ({ durationMs }) => durationMs > 500],
  [`id:${uid(77)}`, ({ id }) => id === 77],
  ["kettle", ({ goods }) => goods === "kettle"],
  ["zeppelin", ({ isRare }) => isRare],
  ["nowhere", () => false],
  ['"out of stock"', ({ failed }) => failed],
  ["kettle status:error", ({ goods, failed }) => goods === "kettle" && failed],
  ["-kettle", ({ goods }) => goods !== "kettle"],
  ["-ships", ({ failed }) => failed],
];

/** These have to pass over many calls. */
export const HARD_FILTERS = [
  ["slower:999ms", ({ durationMs }) => durationMs > 999],
  ["kettle vase", () => false],
  ["ref", () => true],
];

/** Writes a JSON Lines report whose ids run from 1, as they will in an empty log. */
export async function writeReport(path, calls) {
  function* chunks() {
    for (let first = 1; first <= calls; first += 1000) {
      const ids = Array.from({ length: Math.min(1000, calls - first + 1) }, (_, index) => first + index);
      yield ids.map((id) => `${JSON.stringify(callOf(factsOf(id)))}\n`).join("");
    }
  }
  await pipeline(chunks, createWriteStream(path));
}

/** The ids of the newest page of calls that pass a test. */
export function firstPage(calls, test) {
  const ids = [];
  for (let id = calls; id > 0 && ids.length < PAGE; id--) if (test(factsOf(id))) ids.unshift(id);
  return ids;
}
