// What the JSON editor knows of the schema: completions, and the place of each problem.

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { ensureSyntaxTree, syntaxTree } from "@codemirror/language";
import type { Diagnostic } from "@codemirror/lint";
import type { EditorState } from "@codemirror/state";
import type { SyntaxNode } from "@lezer/common";
import type { Outline, SyntaxError } from "../api/types";
import { sentence } from "../format";
import type { Remark } from "./form";
import { steps } from "./value";
import { variantsAlong, variantsAt } from "./variants";

const VALUES = ["Object", "Array", "String", "Number", "True", "False", "Null"];

function itemsOf(array: SyntaxNode): SyntaxNode[] {
  return VALUES.flatMap((name) => array.getChildren(name)).sort((a, b) => a.from - b.from);
}

function nameOf(state: EditorState, property: SyntaxNode): string {
  const { from, to } = property.firstChild!;
  return state.sliceDoc(from + 1, to - 1);
}

/** The path of the object or array that the cursor is in. */
function pathOf(state: EditorState, node: SyntaxNode): string[] {
  const { parent } = node;
  if (!parent) return [];
  if (parent.name === "Property") return [...pathOf(state, parent), nameOf(state, parent)];
  if (parent.name !== "Array") return pathOf(state, parent);
  return [...pathOf(state, parent), String(itemsOf(parent).findIndex((item) => item.from === node.from))];
}

export function completions(outline: Outline): (context: CompletionContext) => CompletionResult | null {
  function complete({ state, pos, explicit }: CompletionContext): CompletionResult | null {
    const before = state.sliceDoc(Math.max(0, pos - 400), pos);
    const [, key, word = ""] = /(?:"([^"]*)"\s*:|[{[,])\s*("[^"]*|[\w.-]*)$/.exec(before) ?? [];
    if (!word && !explicit) return null;
    const from = pos - word.length;
    let container: SyntaxNode | null = syntaxTree(state).resolveInner(from, -1);
    while (container && container.name !== "Object" && container.name !== "Array") container = container.parent;
    if (!container) return null;

    const path = pathOf(state, container);
    const step = container.name === "Array" ? String(itemsOf(container).filter(({ to }) => to < from).length) : key;
    const taken = container.getChildren("Property").filter((property) => property.from !== from);
    const options =
      step === undefined
        ? names(
            path,
            taken.map((property) => nameOf(state, property)),
          )
        : values([...path, step]);
    const closed = word.startsWith('"') && state.sliceDoc(pos, pos + 1) === '"';
    return {
      from,
      to: closed ? pos + 1 : pos,
      options: options.filter(({ label }) => startsLike(label, word)),
      filter: false,
    };
  }

  function names(path: string[], taken: string[]): Completion[] {
    const properties = new Map(
      variantsAlong(outline, path)
        .flatMap(({ properties }) => properties)
        .map((property) => [property.name, property]),
    );
    return [...properties.values()]
      .filter(({ name }) => !taken.includes(name))
      .map(({ name, place, required }) => {
        const [variant] = variantsAt(outline, place);
        const label = JSON.stringify(name);
        const detail = `${variant?.type}${required ? ", required" : ""}`;
        return { label, apply: `${label}: `, detail, info: variant?.description ?? undefined };
      });
  }

  function values(path: string[]): Completion[] {
    const offered = variantsAlong(outline, path).flatMap(({ type, choices, details }) => [
      ...(choices?.map(({ value }) => value) ?? (type === "boolean" ? [true, false] : type === "null" ? [null] : [])),
      ...(details.default === undefined ? [] : [details.default]),
    ]);
    return [...new Set(offered.map((value) => JSON.stringify(value)))].map((label) => ({ label }));
  }

  return complete;
}

function startsLike(label: string, word: string): boolean {
  const bare = (text: string): string => text.replace(/^"/, "").toLowerCase();
  return bare(label).startsWith(bare(word));
}

export function diagnostics(state: EditorState, syntax: SyntaxError | null, remarks: Remark[]): Diagnostic[] {
  if (syntax) {
    const line = state.doc.line(Math.max(1, Math.min(syntax.line, state.doc.lines)));
    const from = Math.max(line.from, Math.min(line.from + syntax.column, line.to) - 1);
    return [{ from, to: Math.min(from + 1, line.to), severity: "error", message: syntax.message }];
  }
  const top = ensureSyntaxTree(state, state.doc.length)?.topNode.firstChild;
  const child = (node: SyntaxNode, key: string): SyntaxNode =>
    (node.name === "Array"
      ? itemsOf(node)[Number(key)]
      : node.getChildren("Property").find((property) => nameOf(state, property) === key)?.lastChild) ?? node;
  return !top
    ? []
    : remarks.map(({ path, message, tone }) => {
        const { name, from, to } = steps(path).reduce(child, top);
        // Underlining a whole object would bury the problems inside it.
        return {
          from,
          to: name === "Object" || name === "Array" ? from + 1 : to,
          severity: tone,
          message: sentence({ path, message }),
        };
      });
}
