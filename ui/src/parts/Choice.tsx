import type { KeyboardEvent, ReactNode } from "react";
import { firstClick } from "./clicks";

export type Option<T> = { value: T; label: ReactNode; title?: string };

type Props<T> = { label: string; options: (Option<T> | false)[]; value: T | null; onChange: (value: T) => void };

function moveByArrows(event: KeyboardEvent<HTMLElement>): void {
  const { previousElementSibling, nextElementSibling } = event.currentTarget;
  const next = { ArrowLeft: previousElementSibling, ArrowRight: nextElementSibling }[event.key];
  if (next instanceof HTMLElement) next.focus();
}

/** One tab stop. Arrows move the focus and choose nothing, as a choice may be a rule. */
function Row<T>({ label, options, value, onChange, tabs }: Props<T> & { tabs: boolean }): ReactNode {
  const shown = options.filter((option) => option !== false);
  const stop = shown.find((option) => option.value === value) ?? shown[0];
  return (
    <div className={tabs ? "tabs" : "segments"} role={tabs ? "tablist" : "toolbar"} aria-label={label}>
      {shown.map((option) => (
        <button
          key={String(option.value)}
          type="button"
          role={tabs ? "tab" : undefined}
          {...{ [tabs ? "aria-selected" : "aria-pressed"]: option.value === value }}
          data-value={String(option.value)}
          title={option.title}
          tabIndex={option === stop ? 0 : -1}
          onKeyDown={moveByArrows}
          onClick={firstClick(() => onChange(option.value))}
        >
          {option.label}
        </button>
      ))}
    </div>
  );
}

export const Tabs = <T,>(props: Props<T>): ReactNode => <Row {...props} tabs />;
export const Segments = <T,>(props: Props<T>): ReactNode => <Row {...props} tabs={false} />;

export function Counted({ children, count }: { children: ReactNode; count: number }): ReactNode {
  return (
    <>
      {children}
      {count > 0 && <span className="count">{count}</span>}
    </>
  );
}
