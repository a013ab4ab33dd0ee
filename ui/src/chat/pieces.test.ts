import { expect, test } from "vitest";
import { pieces } from "./pieces";

const TEXTS = [
  "Grüezi mitenand.\n".repeat(900),
  "one long line ".repeat(900),
  `東${"😀".repeat(6000)}`,
  "\n".repeat(2000),
];

test.each(TEXTS.map((text, index) => ({ text, index })))("text $index is cut into short, whole pieces", ({ text }) => {
  const all = pieces(text);
  expect(all.join("")).toBe(text);
  expect(all.length).toBeGreaterThan(1);
  for (const piece of all) expect(piece.length <= 4000 && piece.isWellFormed()).toBe(true);
  for (let end = 1; end < text.length; end += 97) {
    const done = pieces(text.slice(0, end)).slice(0, -1);
    expect(all.slice(0, done.length)).toEqual(done);
  }
});
