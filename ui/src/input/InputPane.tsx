import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Braces, Eraser, WandSparkles } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import { send } from "../api/service";
import type { Definition } from "../api/types";
import { Button, IconButton } from "../parts/Button";
import { Tabs } from "../parts/Choice";
import { Empty } from "../parts/Notice";
import { press } from "../palette/press";
import { attempt } from "../state/toasts";
import type { Draft } from "./draft";
import { DraftEditor, DraftState } from "./DraftEditor";
import { RootField } from "./Field";
import { FormContext, RemarksContext } from "./form";
import { outlineQuery } from "./outline";
import { SavedInputs } from "./SavedInputs";
import { Schemas } from "./Schemas";
import { parseInput, print, setAt, steps, type Value } from "./value";
import { hasForm } from "./variants";

type Tab = "form" | "json" | "schema" | "details";

type Props = {
  origin: string;
  definition: Pick<Definition, "name" | "inputSchema" | "outputSchema">;
  draft: Draft;
  tabs: InputTabs;
  details?: { label: ReactNode; content: ReactNode };
  /** The buttons that run it. */
  children: ReactNode;
};

/** The user's last choice of form or JSON, which is kept from tool to tool. */
let preferred: Tab = "form";

type InputTabs = [Tab, (tab: Tab) => void];

export const useInputTabs = (): InputTabs => useState(preferred);

export function InputPane({ origin, definition, draft, tabs, details, children }: Props): ReactNode {
  const { name, inputSchema: schema, outputSchema } = definition;
  const { edit } = draft;
  const [chosen, choose] = tabs;
  // When a page redefines its tool, the old form stays until the new one is read, which keeps the focus in it.
  const { data: outline, isPending } = useQuery({ ...outlineQuery(schema), placeholderData: keepPreviousData });
  const formable = outline ? hasForm(outline) : isPending && schema !== null;
  const tab = chosen === "form" && !formable ? "json" : chosen;
  const fill = (input: unknown): void => edit(() => print(input));
  const form = useMemo(
    () =>
      outline && {
        outline,
        set: (pointer: string, value?: Value) =>
          edit((text) => print(setAt(parseInput(text).value, steps(pointer), value))),
        submit: () => press("run"),
      },
    [outline, edit],
  );

  return (
    <section className="pane" aria-label="Input">
      <div className="bar">
        <Tabs<Tab>
          label="Views of the input"
          value={tab}
          onChange={(tab) => {
            if (formable) remember(tab);
            choose(tab);
          }}
          options={[
            formable && { value: "form", label: "Form" },
            { value: "json", label: "JSON" },
            { value: "schema", label: "Schema" },
            details !== undefined && { value: "details", label: details.label },
          ]}
        />
        <span className="grow" />
        <IconButton
          icon={WandSparkles}
          label="Fill with an example"
          data-command="example"
          onClick={() => attempt(send("Example", { schema }).then(fill))}
        />
        <IconButton icon={Eraser} label="Clear the input" onClick={() => fill({})} />
        <SavedInputs origin={origin} tool={name} input={draft.input} onLoad={fill} />
      </div>
      {tab === "form" &&
        (draft.value ? (
          <div className="scroll padded">
            {form && (
              <FormContext value={form}>
                <RemarksContext value={draft.remarks}>
                  <RootField value={draft.value} />
                </RemarksContext>
              </FormContext>
            )}
          </div>
        ) : (
          <Empty
            icon={Braces}
            title="The JSON is broken"
            actions={<Button onClick={() => choose("json")}>Fix it</Button>}
          />
        ))}
      {tab === "json" && <DraftEditor draft={draft} schema={schema} />}
      {tab === "schema" && <Schemas input={schema} output={outputSchema} />}
      {tab === "details" && details?.content}
      <footer className="run-bar">
        <DraftState draft={draft} />
        {children}
      </footer>
    </section>
  );
}

function remember(tab: Tab): void {
  if (tab === "form" || tab === "json") preferred = tab;
}
