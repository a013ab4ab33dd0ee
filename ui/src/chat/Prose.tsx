import { useMemo, type ReactNode } from "react";
import { pieces } from "./pieces";

/** Plain text, in blocks, so that a text that grows has only its last block laid out again. */
export function Prose({ text }: { text: string }): ReactNode {
  const blocks = useMemo(() => pieces(text.trim()), [text]);
  return (
    <div className="prose">
      {blocks.map((block, index) => (
        <p key={index} dir="auto">
          {block}
        </p>
      ))}
    </div>
  );
}
