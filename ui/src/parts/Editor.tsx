import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { Annotation, EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, type ReactNode } from "react";
import "./code.css";

type Props = {
  label: string;
  text: string;
  /** Without it the text is read-only. */
  onChange?: (text: string) => void;
  plain?: boolean;
  extension?: Extension;
  diagnose?: (state: EditorState) => Diagnostic[];
};

const FROM_OUTSIDE = Annotation.define<boolean>();
const JSON_LANGUAGE = [json(), syntaxHighlighting(classHighlighter), lineNumbers()];
const EDITING = [
  history(),
  closeBrackets(),
  bracketMatching(),
  indentOnInput(),
  keymap.of([...closeBracketsKeymap, ...historyKeymap]),
];

/** Draws only the lines in view, so it also serves to show megabytes. */
export function Editor({ label, text, onChange, plain, extension, diagnose }: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const editable = onChange !== undefined;
  const currentText = useEffectEvent(() => text);
  const onEdit = useEffectEvent((text: string) => onChange?.(text));

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: parent.current!,
      doc: currentText(),
      extensions: [
        EditorView.cspNonce.of(document.getElementById("nonce")?.nonce ?? ""),
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.lineWrapping,
        highlightSpecialChars(),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions[0]?.annotation(FROM_OUTSIDE)) onEdit(state.doc.toString());
        }),
        plain ? [] : JSON_LANGUAGE,
        editable ? EDITING : EditorState.readOnly.of(true),
        keymap.of(defaultKeymap),
        extension ?? [],
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, plain, editable, extension]);

  useLayoutEffect(() => {
    const { state, dispatch } = view.current!;
    if (state.doc.toString() === text) return;
    dispatch({ changes: { from: 0, to: state.doc.length, insert: text }, annotations: FROM_OUTSIDE.of(true) });
  }, [text]);

  useEffect(() => {
    const { state, dispatch } = view.current!;
    if (diagnose) dispatch(setDiagnostics(state, diagnose(state)));
  }, [diagnose]);

  return <div ref={parent} className="editor" />;
}
