import type { ReactNode } from "react";
import { useReply } from "../api/queries";
import { Diff } from "../parts/Diff";
import { Part } from "../parts/Layout";
import { Failure } from "../parts/Notice";

const PARTS = { result: "Result", input: "Input", definition: "Definition" } as const;

export function Changes({ original, replay }: { original: number; replay: number }): ReactNode {
  const { data, error } = useReply("Compare", { old: original, new: replay });
  return (
    <div className="scroll padded stack loose">
      <Failure error={error} />
      {data &&
        Object.entries(PARTS).map(([part, title]) => {
          const lines = data[part as keyof typeof PARTS];
          return (
            <Part key={part} title={title}>
              {lines.length > 0 ? <Diff lines={lines} /> : <p className="muted">The same as in #{original}.</p>}
            </Part>
          );
        })}
    </div>
  );
}
