import { autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import type { EditorState, Extension } from "@codemirror/state";
import { useCallback, useMemo, type ReactNode } from "react";
import { queries } from "../api/queries";
import type { JsonValue } from "../api/types";
import { sentence } from "../format";
import { Editor } from "../parts/Editor";
import { ToneIcon } from "../parts/Notice";
import { completions, diagnostics } from "./assist";
import type { Draft } from "./draft";
import { outlineQuery } from "./outline";
import "./input.css";

type Props = { draft: Draft; schema: JsonValue; extension?: Extension };

export function DraftEditor({ draft, schema, extension: more }: Props): ReactNode {
  const { text, edit, check, remarks } = draft;
  const extension = useMemo(() => {
    const complete: CompletionSource = async (context) =>
      completions(await queries.fetchQuery(outlineQuery(schema)))(context);
    return [autocompletion({ override: [complete], icons: false }), more ?? []];
  }, [schema, more]);
  const diagnose = useCallback(
    (state: EditorState) => diagnostics(state, check?.syntax ?? null, remarks),
    [check, remarks],
  );
  return (
    <Editor label="Input as JSON" text={text} onChange={(text) => edit(() => text)} {...{ extension, diagnose }} />
  );
}

/** Shows a draft's most serious problem. */
export function DraftState({ draft: { fault, check, remarks } }: { draft: Draft }): ReactNode {
  const [first, ...more] = remarks;
  const problem = first && `${sentence(first)}${more.length ? ` (+${more.length})` : ""}`;
  const broken = fault && (check?.syntax ? `Line ${check.syntax.line}: ${check.syntax.message}` : fault);
  const message = broken ?? problem ?? check?.schemaFault;
  return (
    <div className="draft-state" role="status" title={broken ?? (remarks.map(sentence).join("\n") || undefined)}>
      {message && <ToneIcon tone={broken ? "error" : "warning"} />}
      <span>{message}</span>
    </div>
  );
}
