// What a case expects, from its keys as they are written.

import type { ReactNode } from "react";
import { Part } from "../parts/Layout";

type Node = { functionName?: string; ordered?: Node[]; unordered?: Node[]; arguments?: unknown; optional?: boolean };
type Written = { expectedCall?: Node[] | null; forbidden?: string[]; then?: Node[] };

export function Expected({ expected }: { expected: unknown }): ReactNode {
  const { expectedCall, forbidden, then } = (expected ?? {}) as Written;
  return (
    <>
      <Part title="Expected">
        {expectedCall?.length ? (
          <Calls nodes={expectedCall} />
        ) : (
          <p>{expectedCall === undefined ? "Any calls" : "No call"}</p>
        )}
      </Part>
      {forbidden && (
        <Part title="Forbidden">
          <code className="prose">{forbidden.join(", ")}</code>
        </Part>
      )}
      {then && (
        <Part title="Then">
          <Calls nodes={then} />
        </Part>
      )}
    </>
  );
}

function Calls({ nodes }: { nodes: Node[] }): ReactNode {
  return (
    <ol className="card">
      {nodes.map(({ functionName, ordered, unordered, optional, arguments: input, ...rest }, at) => (
        <li key={at}>
          {functionName === undefined ? (
            <div className="stack">
              <span className="muted">{unordered ? "In any order" : "In this order"}</span>
              <Calls nodes={unordered ?? ordered ?? []} />
            </div>
          ) : (
            <>
              <p>
                <code className="subject">{functionName}</code>
                {optional && <span className="faint">optional</span>}
              </p>
              {Object.entries(input ?? {}).map(([name, value]) => (
                <pre key={name}>
                  <span className="muted">{name}:</span> {JSON.stringify(value, null, 1).replace(/\n */g, " ")}
                </pre>
              ))}
              {Object.entries(rest).map(([key, value]) => (
                <pre key={key} className="description">
                  <i>{key}</i> {JSON.stringify(value)}
                </pre>
              ))}
            </>
          )}
        </li>
      ))}
    </ol>
  );
}
