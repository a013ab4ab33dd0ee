// Which tool the model called where a case expected one.

import { Grid3x3, Pencil } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import type { ToolChoice, Confusion as Cell } from "../api/types";
import { count, number } from "../format";
import { Button } from "../parts/Button";
import { Part } from "../parts/Layout";
import { Empty, Notice } from "../parts/Notice";
import type { Eval } from "./results";
import { choiceWords } from "./Summary";
import { show } from "./view";

const MAX_MISTAKES = 5;

const showRuns = ({ expected, called }: ToolChoice): void =>
  show({ tab: "Runs", filter: { choice: { expected, called } }, search: "", lastCase: null });

/** By name, with "no call" last. */
const ordered = (tools: (string | null)[]): (string | null)[] =>
  [...new Set(tools)].sort((a, b) => (a === null ? 1 : b === null ? -1 : a.localeCompare(b)));

export function Confusion({ shown, editable }: { shown?: Eval; editable: string[] }): ReactNode {
  const cells = shown?.report.confusion ?? [];
  if (cells.length === 0) {
    return (
      <Empty icon={Grid3x3} title="Which tools get confused?">
        When an eval has ended, this sets the tool that each case expected against the one that the model called.
      </Empty>
    );
  }
  const mistakes = cells.filter(({ expected, called }) => expected !== called);
  return (
    <div className="confusion padded">
      <Matrix cells={cells} />
      <Part title="Most often confused">
        {mistakes.length === 0 && <Notice tone="ok">The model always chose the expected tool.</Notice>}
        {mistakes.slice(0, MAX_MISTAKES).map((cell, at) => (
          <Mistake key={at} cell={cell} editable={editable} />
        ))}
      </Part>
    </div>
  );
}

function Matrix({ cells }: { cells: Cell[] }): ReactNode {
  const byRow = Map.groupBy(cells, ({ expected }) => expected);
  const rows = ordered([...byRow.keys()]);
  // The expected tools come first, so that the right choices form a diagonal.
  const columns = [...new Set([...rows, ...ordered(cells.map(({ called }) => called))])];
  const label = (tool: string | null): ReactNode => (tool === null ? <i>no call</i> : <code title={tool}>{tool}</code>);
  return (
    <table aria-label="Confusion">
      <thead>
        <tr>
          <td className="caption">
            <p>Called →</p>
            <p>Expected ↓</p>
          </td>
          {columns.map((tool, at) => (
            <th key={at} scope="col">
              {label(tool)}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((expected, at) => {
          const row = byRow.get(expected)!;
          const total = row.reduce((sum, { runs }) => sum + runs, 0);
          return (
            <tr key={at}>
              <th scope="row">{label(expected)}</th>
              {columns.map((called, at) => {
                const cell = row.find((it) => it.called === called);
                const words = cell && `${choiceWords(cell)}: ${count(cell.runs, "run")}`;
                return (
                  <td key={at} className={called === expected ? "ok" : "error"}>
                    {cell && (
                      <button
                        type="button"
                        aria-label={words}
                        title={words}
                        style={{ "--share": cell.runs / total } as CSSProperties}
                        onClick={() => showRuns(cell)}
                      >
                        {number(cell.runs)}
                      </button>
                    )}
                  </td>
                );
              })}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function Mistake({ cell, editable }: { cell: Cell; editable: string[] }): ReactNode {
  const { expected, called, runs } = cell;
  const name = (tool: string | null): ReactNode => (tool === null ? "no call" : <code>{tool}</code>);
  return (
    <div className="mistake">
      <p>
        <b>{name(called)}</b> in place of <b>{name(expected)}</b>
      </p>
      <div className="row wrap">
        <Button look="link" onClick={() => showRuns(cell)}>
          {count(runs, "run")}
        </Button>
        {editable
          .filter((tool) => tool === expected || tool === called)
          .map((tool) => (
            <Button
              key={tool}
              look="link"
              icon={Pencil}
              aria-label={`Edit ${tool}`}
              onClick={() => show({ editing: tool })}
            >
              {tool}
            </Button>
          ))}
      </div>
    </div>
  );
}
