import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { JsonValue } from "../api/types";
import { JsonTree } from "../parts/JsonTree";
import { Part } from "../parts/Layout";
import { outlineQuery } from "./outline";
import { SchemaView } from "./SchemaView";

export function Schemas({ input, output }: { input: JsonValue; output: JsonValue }): ReactNode {
  return (
    <div className="scroll padded stack loose">
      <Schema title="Input" schema={input} />
      {output !== null && <Schema title="Output" schema={output} />}
    </div>
  );
}

function Schema({ title, schema }: { title: string; schema: JsonValue }): ReactNode {
  const outline = useQuery(outlineQuery(schema)).data;
  return (
    <Part title={title}>
      {schema === null ? (
        <p className="muted">This tool has no schema.</p>
      ) : (
        <div className="fields">
          {outline && <SchemaView outline={outline} />}
          <details>
            <summary>As JSON</summary>
            <JsonTree value={schema} />
          </details>
        </div>
      )}
    </Part>
  );
}
