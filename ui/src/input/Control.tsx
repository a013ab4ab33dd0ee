import { Plus, X } from "lucide-react";
import { use, type KeyboardEvent, type ReactNode } from "react";
import type { Choice, Variant } from "../api/types";
import { Button } from "../parts/Button";
import { focusInside, FormContext } from "./form";
import { blank, isNumeric } from "./variants";
import { same, typedNumber, type Value } from "./value";

const BOOLEANS: Choice[] = [true, false].map((value) => ({ value, title: null }));

const FORMATS = new Map([
  ["date", "2030-12-31"],
  ["time", "23:59:00Z"],
  ["date-time", "2030-12-31T23:59:00Z"],
  ["email", "name@example.com"],
  ["uri", "https://example.com"],
]);

type Props = {
  id: string;
  pointer: string;
  variant: Variant;
  value: Value | undefined;
  /** It has a button that removes it, so clearing it leaves an empty string. */
  item: boolean;
};

/** Edits one value that is neither an object nor an array, or starts one of those. */
export function Control({ id, pointer, variant, value, item }: Props): ReactNode {
  const { outline, set, submit } = use(FormContext);
  const { default: fallback, format } = variant.details;
  const example = FORMATS.get(String(format));
  const absent = `Not sent${fallback !== undefined ? ` · default ${JSON.stringify(fallback)}` : example ? ` · like ${example}` : ""}`;
  const choices = variant.choices ?? (variant.type === "boolean" ? BOOLEANS : undefined);

  if (value === null) {
    return (
      <Button id={id} title="Clear" onClick={() => set(pointer, item ? "" : undefined)}>
        <code className="tok-keyword">null</code>
        <X />
      </Button>
    );
  }

  if (choices) {
    const bare = choices.every(({ value }) => typeof value === "string" && value !== "");
    const index = value === undefined ? -1 : choices.findIndex((choice) => same(choice.value, value));
    return (
      <select
        id={id}
        className={index < 0 ? "absent" : "mono"}
        value={index}
        onChange={(event) => set(pointer, choices[Number(event.target.value)]?.value)}
      >
        {!item && <option value={-1}>{absent}</option>}
        {choices.map(({ value, title }, index) => (
          <option key={index} value={index}>
            {(bare ? String(value) : JSON.stringify(value)) + (title && title !== value ? ` (${title})` : "")}
          </option>
        ))}
      </select>
    );
  }

  if (variant.type !== "string" && !isNumeric(variant)) {
    return (
      <Button
        id={id}
        icon={Plus}
        aria-label={`Add ${pointer.slice(1)}`}
        onClick={() => {
          set(pointer, blank(variant, outline));
          focusInside(pointer);
        }}
      >
        Add {variant.type}
      </Button>
    );
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    submit();
  }

  const typed = value === undefined ? "" : String(value);
  return (
    <div className="growing" data-text={typed.slice(0, 2000)}>
      <textarea
        id={id}
        rows={1}
        spellCheck={false}
        autoCorrect="off"
        autoCapitalize="off"
        className={value === "" && !isNumeric(variant) ? "blank" : undefined}
        placeholder={value !== "" ? absent : isNumeric(variant) ? variant.type : '""'}
        value={typed}
        onKeyDown={onKeyDown}
        onChange={({ target: { value: typed } }) =>
          set(pointer, typed === "" && !item ? undefined : isNumeric(variant) ? typedNumber(typed) : typed)
        }
      />
    </div>
  );
}
