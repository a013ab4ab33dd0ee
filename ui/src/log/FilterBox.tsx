import { keepPreviousData } from "@tanstack/react-query";
import { ListFilter, X } from "lucide-react";
import { useState, type KeyboardEvent, type ReactNode } from "react";
import { useReply } from "../api/queries";
import { IconButton } from "../parts/Button";
import { update, useWorkbench } from "../state/workbench";

export function FilterBox(): ReactNode {
  const filter = useWorkbench((state) => state.filter);
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const { data = [], isPlaceholderData } = useReply(
    "Complete",
    { filter },
    { enabled: open, placeholderData: keepPreviousData },
  );
  const options = open ? data.filter((option) => option.filter.trim() !== filter.trim()).slice(0, 10) : [];

  function change(filter: string): void {
    update({ filter });
    setActive(-1);
    setOpen(true);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key } = event;
    const taken = options[key === "Tab" && /\S$/.test(filter) && !event.shiftKey ? Math.max(active, 0) : active];
    if (key === "ArrowDown" || key === "ArrowUp") {
      setOpen(true);
      const next = key === "ArrowDown" ? active + 1 : Math.max(active, 0) - 1 + options.length;
      setActive(options.length > 0 ? next % options.length : -1);
    } else if ((key === "Enter" || key === "Tab") && taken && !isPlaceholderData) change(taken.filter);
    else if (key === "Enter" || key === "Escape") setOpen(false);
    else return;
    event.preventDefault();
  }

  return (
    <div className="search filter">
      <ListFilter />
      <input
        role="combobox"
        aria-label="Filter the log"
        aria-expanded={options.length > 0}
        aria-controls="completions"
        aria-activedescendant={active < 0 ? undefined : `completion-${active}`}
        data-command="filter"
        placeholder="Search, or filter: status:error tool:add_* since:1h"
        spellCheck={false}
        value={filter}
        onChange={(event) => change(event.target.value)}
        onFocus={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      {filter && <IconButton icon={X} label="Clear the filter" onClick={() => update({ filter: "" })} />}
      {options.length > 0 && (
        <div id="completions" className="popover" role="listbox" onMouseDown={(event) => event.preventDefault()}>
          {options.map(({ label, hint, filter }, index) => (
            <div
              key={filter}
              id={`completion-${index}`}
              role="option"
              aria-selected={index === active}
              className="option"
              onClick={() => change(filter)}
            >
              <code className="clip">{label}</code>
              <span className="muted clip yields">{hint}</span>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
