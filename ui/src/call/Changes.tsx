import type { ReactNode } from "react";
import { useReply } from "../api/queries";
import { Button } from "../parts/Button";
import { Diff } from "../parts/Diff";
import { Part } from "../parts/Layout";
import { Failure } from "../parts/Notice";

const PARTS = { result: "Result", input: "Input", definition: "Definition" } as const;

type Pair = { original: number; replay: number };

/** Whether a replay came out as its original did. */
export function ComparedWithOriginal({ original, replay, onShow }: Pair & { onShow: () => void }): ReactNode {
  const { data } = useReply("Compare", { old: original, new: replay });
  if (!data) return null;
  if (data.result.length === 0) return <p className="muted">The same result as in #{original}.</p>;
  return (
    <p>
      <Button look="link" onClick={onShow}>
        {`The result differs from #${original}`}
      </Button>
    </p>
  );
}

export function Changes({ original, replay }: Pair): ReactNode {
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
