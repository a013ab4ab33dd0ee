import { EditorView, ViewPlugin } from "@codemirror/view";
import { ArrowDown } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import type { Call } from "../api/types";
import { count } from "../format";
import type { Draft } from "../input/draft";
import { DraftEditor } from "../input/DraftEditor";
import { Editor } from "../parts/Editor";
import { Notice } from "../parts/Notice";
import { countHidden, MARK_HIDDEN, Revealed } from "./hidden";

/** The editor's own padding may be out of view. */
const SLACK_PX = 12;
const MAX_NAMED = 12;

/** The input, with a bar under it for as long as some of it is below the view. */
export function AskedInput({ call, draft }: { call: Call; draft: Draft }): ReactNode {
  const [below, setBelow] = useState<{ view: EditorView; from: number } | null>(null);
  const extension = useMemo(() => {
    function measure(view: EditorView): void {
      const { scrollTop, clientHeight, scrollHeight } = view.scrollDOM;
      const bottom = scrollTop + clientHeight;
      const { from } = view.lineBlockAtHeight(bottom - view.documentPadding.top + 1);
      setBelow(scrollHeight - bottom > SLACK_PX ? { view, from } : null);
    }
    const later = (view: EditorView): void => view.requestMeasure({ key: measure, read: measure });
    const watcher = ViewPlugin.define(
      (view) => {
        later(view);
        return { update: () => later(view) };
      },
      { eventObservers: { scroll: (_, view) => later(view) } },
    );
    return [MARK_HIDDEN, watcher];
  }, []);

  const editable = call.definition?.kind !== "form" && !call.inputCut;
  const names = below ? namesFrom(draft.text, below.from) : [];
  return (
    <>
      {editable ? (
        <DraftEditor draft={draft} schema={call.definition?.inputSchema ?? null} extension={extension} />
      ) : (
        <Editor label="Input as JSON" text={draft.text} extension={extension} />
      )}
      {below && (
        <button
          type="button"
          className="more-below row"
          onClick={() => below.view.scrollDOM.scrollBy(0, 0.9 * below.view.scrollDOM.clientHeight)}
        >
          <ArrowDown />
          <b>The input goes on below</b>
          <span className="mono clip grow">
            <Revealed text={names.slice(0, MAX_NAMED).join(", ") + (names.length > MAX_NAMED ? ", …" : "")} />
          </span>
          <span>{count(draft.text.length, "character")} in all</span>
        </button>
      )}
    </>
  );
}

/** The input's own fields from a line on. In indented JSON, they are the keys that are indented once. */
function namesFrom(text: string, line: number): string[] {
  return Array.from(text.slice(line).matchAll(/^ {2}"((?:[^"\\\n]|\\.){0,40})/gm), ([, name]) => name!);
}

export function InputWarnings({ call, text }: { call: Call; text: string }): ReactNode {
  const hidden = useMemo(() => countHidden(text), [text]);
  return (
    <>
      {hidden > 0 && <Notice tone="warning">The input has {count(hidden, "invisible character")}, marked in red.</Notice>}
      {call.inputCut && <Notice tone="error">The input is too large to show. The tool would get more than this.</Notice>}
    </>
  );
}
