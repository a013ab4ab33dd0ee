import { useState, type ReactNode } from "react";
import type { Overrides, ToolOverride, ToolSpec } from "../api/types";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import "./overrides.css";

type Props = {
  /** At least one, as the page defines them. */
  tools: ToolSpec[];
  /** The name of the tool to start with. */
  first?: string;
  value: Overrides;
  onChange: (overrides: Overrides) => void;
  onClose: () => void;
};

/** A page may call a tool `constructor`. */
export const overrideOf = (overrides: Overrides, tool: string): ToolOverride | undefined =>
  Object.hasOwn(overrides, tool) ? overrides[tool] : undefined;

export const without = (overrides: Overrides, tool: string): Overrides =>
  Object.fromEntries(Object.entries(overrides).filter(([name]) => name !== tool));

/** The page's descriptions of the top-level parameters. */
function parametersOf({ inputSchema }: ToolSpec): Map<string, string> {
  const { properties } = (inputSchema ?? {}) as { properties?: Record<string, { description?: unknown } | null> };
  const text = (description: unknown): string => (typeof description === "string" ? description : "");
  return new Map(Object.entries(properties ?? {}).map(([name, schema]) => [name, text(schema?.description)]));
}

/** Keeps what differs from the page's words. */
function changed(tool: ToolSpec, edit: ToolOverride): ToolOverride | undefined {
  const own = parametersOf(tool);
  const parameters = Object.entries(edit.parameters ?? {}).filter(([name, text]) => text !== own.get(name));
  const name = edit.name?.trim();
  const change = {
    ...(name && name !== tool.name && { name }),
    ...(edit.description !== undefined && edit.description !== tool.description && { description: edit.description }),
    ...(parameters.length > 0 && { parameters: Object.fromEntries(parameters) }),
  };
  // A tool that has been listed once may be one that comes only after a call.
  return Object.keys(change).length > 0 ? { ...change, optional: true } : undefined;
}

export function OverridesDialog({ tools, first, value, onChange, onClose }: Props): ReactNode {
  const [draft, setDraft] = useState(value);
  const [name, setName] = useState(first);
  const tool = tools.find((it) => it.name === name) ?? tools[0]!;
  const edit = overrideOf(draft, tool.name) ?? {};
  const set = (change: ToolOverride): void => setDraft({ ...draft, [tool.name]: { ...edit, ...change } });
  const parameters = new Map([...parametersOf(tool), ...Object.entries(edit.parameters ?? {})]);

  function keep(): void {
    const kept = Object.entries(draft).flatMap(([name, edit]) => {
      const tool = tools.find((it) => it.name === name);
      const change = tool ? changed(tool, edit!) : edit;
      return change ? [[name, change] as const] : [];
    });
    onChange(Object.fromEntries(kept));
    onClose();
  }

  return (
    <Dialog
      title="Try other words"
      onSubmit={keep}
      onCancel={onClose}
      action={
        <Button type="submit" look="primary">
          Keep the edits
        </Button>
      }
    >
      <p className="muted">The model is shown these in place of the page's. The page stays as it is.</p>
      <div className="row">
        <select aria-label="Tool" className="mono" value={tool.name} onChange={(event) => setName(event.target.value)}>
          {tools.map((it) => (
            <option key={it.name} value={it.name}>
              {it.name}
              {changed(it, overrideOf(draft, it.name) ?? {}) && " (edited)"}
            </option>
          ))}
        </select>
        <Button disabled={!changed(tool, edit)} onClick={() => setDraft(without(draft, tool.name))}>
          Use the page's words
        </Button>
      </div>
      <div className="override-fields stack">
        <label>
          Name
          <input
            name="name"
            className="mono"
            spellCheck={false}
            placeholder={tool.name}
            value={edit.name ?? tool.name}
            onChange={(event) => set({ name: event.target.value })}
          />
        </label>
        <label>
          Description
          <textarea
            data-autofocus
            name="description"
            rows={4}
            value={edit.description ?? tool.description}
            onChange={(event) => set({ description: event.target.value })}
          />
        </label>
        {[...parameters].map(([parameter, text]) => (
          <label key={parameter}>
            <code className="clip">{parameter}</code>
            <textarea
              rows={2}
              placeholder="No description"
              value={text}
              onChange={(event) => set({ parameters: { ...edit.parameters, [parameter]: event.target.value } })}
            />
          </label>
        ))}
      </div>
    </Dialog>
  );
}
