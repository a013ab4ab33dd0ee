import { CompletionContext } from "@codemirror/autocomplete";
import { json } from "@codemirror/lang-json";
import { EditorState } from "@codemirror/state";
import { expect, test } from "vitest";
import { completions, diagnostics } from "./assist";
import { blank, fit, hasForm, propertiesOf, shapesOf } from "./shape";
import { parseInput, print, setAt, steps, type Value } from "./value";

const types = (schema: Value, root = schema) => shapesOf(schema, root).map(({ type }) => type);

test("an edit leaves every other key and digit as it was", () => {
  const text = '{"__proto__": {"a/b": [1.50]}, "id": 9007199254740993, "gone": 1}';
  const edited = setAt(setAt(parseInput(text).value, steps("/__proto__/a~1b/1"), null), steps("/gone"));
  expect(print(edited).replace(/\s/g, "")).toBe('{"__proto__":{"a/b":[1.50,null]},"id":9007199254740993}');
});

test.each(["", "[]", "null", '{"a": 1,}', '{"a": 1, "a": 2}'])("%j cannot be sent", (text) => {
  expect(parseInput(text).fault).toBeTruthy();
});

test("references, allOf and type lists resolve to shapes", () => {
  const root = { $defs: { "a b": { type: ["integer", "null"] } } };
  expect(types({ allOf: [{ $ref: "#/$defs/a%20b" }] }, root)).toEqual(["integer", "null"]);
  const [merged] = shapesOf({ properties: { a: {} }, allOf: [{ properties: { b: {} }, required: ["b"] }] }, root);
  expect(propertiesOf(merged!).map(({ name, required }) => [name, required])).toEqual([
    ["a", false],
    ["b", true],
  ]);
});

test("a union of constants is one list of choices", () => {
  const schema: Value = { anyOf: [{ const: 1, title: "One" }, { const: "1" }] };
  expect(shapesOf(schema, schema).map(({ choices }) => choices)).toEqual([
    [{ value: 1, title: "One" }, { value: "1" }],
  ]);
});

test("a constant tells the objects of a union apart", () => {
  const schema = { oneOf: ["card", "cash"].map((kind) => ({ properties: { kind: { const: kind }, sum: {} } })) };
  const [card, cash] = shapesOf(schema, schema);
  expect(blank(cash, schema)).toEqual({ kind: "cash" });
  expect(fit(cash!, { kind: "cash", sum: 1 }, schema)).toBeGreaterThan(fit(card!, { kind: "cash", sum: 1 }, schema));
});

test("schemas that circle or multiply come to an end", () => {
  expect(types({ $ref: "#" })).toContain("string");
  const either = () => ({ anyOf: [{ type: "string" }, { type: "number" }] });
  expect(types({ allOf: Array.from({ length: 60 }, either) }).length).toBeLessThan(10_000);
});

test.each<Value>([null, {}, { type: "string" }, { properties: 7 }, { $ref: "https://example.com/a.json" }])(
  "%j has no form",
  (schema) => {
    expect(hasForm(schema)).toBe(false);
  },
);

const ORDER = { properties: { note: {}, lines: { items: { properties: { size: { enum: ["S", "M"] }, sku: {} } } } } };
const stateOf = (doc: string) => EditorState.create({ doc, extensions: json() });

test.each([
  ['{"note": 1, "|"}', ['"lines"']],
  ['{"lines": [{}, {"s|"}]}', ['"size"', '"sku"']],
  ['{"lines": [{"size": |}]}', ['"S"', '"M"']],
])("the editor completes %s", (marked, labels) => {
  const context = new CompletionContext(stateOf(marked.replace("|", "")), marked.indexOf("|"), true);
  expect(completions(ORDER)(context)?.options.map(({ label }) => label)).toEqual(labels);
});

test("a problem is marked at its value", () => {
  const state = stateOf('{"lines": [1, {"size": "XL"}]}');
  const [mark] = diagnostics(state, null, [{ path: "/lines/1/size", message: "", tone: "error" }]);
  expect(state.sliceDoc(mark!.from, mark!.to)).toBe('"XL"');
});
