// Draws the characters that cannot be seen. An approval hides nothing, so it also marks the joiners inside an emoji.

import { highlightSpecialChars } from "@codemirror/view";
import type { ReactNode } from "react";
import { HIDDEN_CHARACTERS } from "../api/types";

const HIDDEN = new RegExp(`(?![\\t\\n])${HIDDEN_CHARACTERS}`, "gu");
const TAGS = 0xe0000;
/** A page's description can have megabytes of them, and each mark is an element. */
const MAX_MARKS = 500;

export const countHidden = (text: string): number => text.match(HIDDEN)?.length ?? 0;

const codeName = (code: number): string => `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;

/** A tag character mirrors an ASCII one, and a model reads it as that. */
const mark = (code: number): string =>
  code >= TAGS + 0x20 && code < TAGS + 0x7f ? String.fromCodePoint(code - TAGS) : `‹${codeName(code)}›`;

export const MARK_HIDDEN = highlightSpecialChars({
  addSpecialChars: HIDDEN,
  render: (code) =>
    Object.assign(document.createElement("span"), {
      className: "hidden-character",
      textContent: mark(code),
      title: codeName(code),
    }),
});

export function Revealed({ text }: { text: string }): ReactNode {
  const parts = text.split(new RegExp(`((?:${HIDDEN.source})+)`, "u"));
  const marks = (run: string): string => run.replace(HIDDEN, (letter) => mark(letter.codePointAt(0)!));
  const shown = parts.slice(0, 2 * MAX_MARKS).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} className="hidden-character">
        {marks(part)}
      </span>
    ),
  );
  return [...shown, marks(parts.slice(2 * MAX_MARKS).join(""))];
}
