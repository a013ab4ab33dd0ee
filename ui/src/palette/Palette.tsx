import { Command } from "cmdk";
import { useState, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { useTools } from "../api/queries";
import { host } from "../format";
import { Modal } from "../parts/Dialog";
import { matches } from "../sidebar/outline";
import { closeDialog, selectTool } from "../state/workbench";
import { COMMANDS, runCommand } from "./commands";
import { Keys } from "./Keys";
import { controlOf } from "./press";
import "./palette.css";

const MAX_TOOLS = 40;

/** The window behind a dialog takes no focus, so the dialog has to be gone first. */
function leaveAnd(action: () => void): void {
  flushSync(closeDialog);
  action();
}

export function Palette(): ReactNode {
  const [search, setSearch] = useState("");
  const typed = search.trim().toLowerCase();
  const isNamed = ({ name }: { name: string }): number => Number(name.toLowerCase().includes(typed));
  const tools = useTools()
    .filter((tool) => matches(tool, typed))
    .sort((a, b) => isNamed(b) - isNamed(a));
  const commands = Object.entries(COMMANDS).filter(
    ([name, { title, run }]) => name !== "palette" && (run ?? controlOf(name)) && title.toLowerCase().includes(typed),
  );
  return (
    <Modal label="Commands and tools" className="palette">
      <Command shouldFilter={false} loop label="Search commands and tools">
        <Command.Input
          data-autofocus
          placeholder="Search commands and tools"
          value={search}
          onValueChange={setSearch}
        />
        <Command.List>
          <Command.Empty className="muted padded">Nothing matches.</Command.Empty>
          {commands.length > 0 && (
            <Command.Group heading="Commands">
              {commands.map(([name, { title }]) => (
                <Command.Item
                  key={name}
                  value={name}
                  className="option"
                  onSelect={() => leaveAnd(() => runCommand(name))}
                >
                  <span className="grow">{title}</span>
                  <Keys command={name} />
                </Command.Item>
              ))}
            </Command.Group>
          )}
          {tools.length > 0 && (
            <Command.Group heading="Tools">
              {tools.slice(0, MAX_TOOLS).map((tool) => {
                const key = `${tool.frame} ${tool.name}`;
                return (
                  <Command.Item
                    key={key}
                    value={key}
                    className="option"
                    onSelect={() => leaveAnd(() => selectTool(tool))}
                  >
                    <code className="clip">{tool.name}</code>
                    <span className="muted clip grow">{tool.description}</span>
                    <span className="faint nowrap">{host(tool.origin)}</span>
                  </Command.Item>
                );
              })}
            </Command.Group>
          )}
        </Command.List>
      </Command>
    </Modal>
  );
}
