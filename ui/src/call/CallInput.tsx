import { useState, type ReactNode } from "react";
import type { Definition, JsonValue } from "../api/types";
import { Tabs } from "../parts/Choice";
import { JsonTree } from "../parts/JsonTree";
import { Part } from "../parts/Layout";

type Props = {
  input: JsonValue;
  definition: Definition | null;
  /** The input before an ask edited it. */
  original?: JsonValue;
  /** The buttons below it. */
  children: ReactNode;
};

/** The input of a call that has been made. */
export function CallInput({ input, definition, original = null, children }: Props): ReactNode {
  const [tab, setTab] = useState<"input" | "definition">("input");
  return (
    <section className="pane" aria-label="Input">
      <div className="bar">
        <Tabs
          label="Views of the call"
          value={tab}
          onChange={setTab}
          options={[
            { value: "input", label: "Input" },
            definition !== null && { value: "definition", label: "Definition at the time" },
          ]}
        />
      </div>
      <div className="scroll padded stack loose">
        <JsonTree key={tab} value={tab === "input" ? input : definition} />
        {tab === "input" && original !== null && (
          <Part title="Before it was edited">
            <JsonTree value={original} />
          </Part>
        )}
      </div>
      <footer className="run-bar">
        <span className="grow" />
        {children}
      </footer>
    </section>
  );
}
