import { CompletionContext } from "@codemirror/autocomplete";
import { json } from "@codemirror/lang-json";
import { EditorState } from "@codemirror/state";
import { expect, test } from "vitest";
import type { Outline, Variant } from "../api/types";
import { completions, diagnostics } from "./assist";
import { parseInput, print, setAt, steps } from "./value";
import { blank, fit, hasForm, plainVariant } from "./variants";

/** Place 0 takes anything, and place 1 is the whole input. */
function outlineOf(...places: Partial<Variant>[][]): Outline {
  const outline: Outline = { places: [], root: 1, anything: 0 };
  const whole = (variant: Partial<Variant>): Variant => ({ ...plainVariant("object", outline), ...variant });
  return { ...outline, places: [[{}], ...places].map((variants) => variants.map(whole)) };
}

const object = (places: Record<string, number>): Partial<Variant> => ({
  properties: Object.entries(places).map(([name, place]) => ({ name, place, required: false })),
});
const oneOf = (...values: string[]): Partial<Variant>[] => [{ choices: values.map((value) => ({ value, title: null })) }];

test("an edit leaves every other key and digit as it was", () => {
  const text = '{"__proto__": {"a/b": [1.50]}, "id": 9007199254740993, "gone": 1}';
  const edited = setAt(setAt(parseInput(text).value, steps("/__proto__/a~1b/1"), null), steps("/gone"));
  expect(print(edited).replace(/\s/g, "")).toBe('{"__proto__":{"a/b":[1.50,null]},"id":9007199254740993}');
});

test.each(["", "[]", "null", '{"a": 1,}', '{"a": 1, "a": 2}'])("%j cannot be sent", (text) => {
  expect(parseInput(text).fault).toBeTruthy();
});

test("a constant tells the objects of a union apart", () => {
  const outline = outlineOf([object({ kind: 2, sum: 0 }), object({ kind: 3, sum: 0 })], oneOf("card"), oneOf("cash"));
  const [card, cash] = outline.places[1]!;
  expect(blank(cash, outline)).toEqual({ kind: "cash" });
  expect(fit(cash!, { kind: "cash", sum: 1 }, outline)).toBeGreaterThan(fit(card!, { kind: "cash", sum: 1 }, outline));
});

test.each<[Partial<Variant>, boolean]>([
  [{}, false],
  [{ type: "string", otherProperties: null }, false],
  [{ otherProperties: null }, true],
  [object({ a: 0 }), true],
])("whether %j has a form", (variant, expected) => {
  expect(hasForm(outlineOf([variant]))).toBe(expected);
});

const ORDER = outlineOf(
  [object({ note: 0, lines: 2 })],
  [{ type: "array", items: 3 }],
  [object({ size: 4, sku: 0 })],
  oneOf("S", "M"),
);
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
