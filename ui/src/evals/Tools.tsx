// What each definition costs, and the edits that the next eval tries.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { save } from "@tauri-apps/plugin-dialog";
import { FolderOpen, Pencil, RefreshCw, Save, Undo2, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { countTokens, readOverrides, saveOverrides } from "../api/evals";
import type { Overrides, ToolOverride, ToolSpec } from "../api/types";
import { Revealed } from "../ask/hidden";
import { useIsBusy } from "../checks/jobs";
import { count, number } from "../format";
import { Button, IconButton } from "../parts/Button";
import { Menu } from "../parts/Menu";
import { Badge, Empty } from "../parts/Notice";
import { chooseJson, fileName } from "../reports/transfers";
import { attempt, offerUndo, tell } from "../state/toasts";
import { listTools, useWork } from "./jobs";
import { overrideOf, without } from "./OverridesDialog";
import { useSetup } from "./setup";
import { show } from "./view";

export function replaceEdits(overrides: Overrides, what: string): void {
  const old = useSetup.getState().overrides;
  useSetup.setState({ overrides });
  if (Object.keys(old).length > 0) offerUndo(what, async () => useSetup.setState({ overrides: old }));
}

async function loadEdits(): Promise<void> {
  const path = await chooseJson("Choose a file of overrides");
  if (path) replaceEdits(await readOverrides(path), "Replaced your edits");
}

async function saveEdits(): Promise<void> {
  const path = await save({ title: "Save the edits", defaultPath: "overrides.json" });
  if (path) await saveOverrides(useSetup.getState().overrides, path).then(() => tell(`Saved ${fileName(path)}`));
}

export function Tools({ tools }: { tools: ToolSpec[] }): ReactNode {
  const overrides = useSetup((setup) => setup.overrides);
  const isListing = useWork(({ doing }) => doing === "tools");
  const isBusy = useIsBusy();
  const { data: tokens = [] } = useQuery({
    queryKey: ["countTokens", tools, overrides],
    queryFn: () => countTokens(tools, overrides),
    placeholderData: keepPreviousData,
  });
  const edited = Object.keys(overrides);
  const strays = edited.filter((name) => !tools.some((tool) => tool.name === name));
  const list = (
    <Button icon={RefreshCw} disabled={isBusy} busy={isListing} onClick={listTools}>
      List the tools
    </Button>
  );
  if (tools.length + edited.length === 0) {
    return (
      <Empty icon={Wrench} title="No tools are listed yet" actions={list}>
        See what each definition costs, and try other words for it. Listing them sends nothing to a model.
      </Empty>
    );
  }
  const counts = tokens.map((it) => it ?? 0);
  const [most, total] = [Math.max(1, ...counts), counts.reduce((sum, it) => sum + it, 0)];
  return (
    <div className="scroll padded stack">
      <div className="row">
        <p className="muted grow">
          {total > 0 &&
            `These add about ${count(total, "token")} to each request. That is an estimate: each provider counts in its own way.`}
        </p>
        {list}
        <Menu
          label="Save or load the edits"
          items={[
            edited.length > 0 && { label: "Save the edits…", icon: Save, run: () => attempt(saveEdits()) },
            { label: "Load edits…", icon: FolderOpen, run: () => attempt(loadEdits()) },
            edited.length > 0 && {
              label: "Undo all edits",
              icon: Undo2,
              run: () => replaceEdits({}, "Undid your edits"),
            },
          ]}
        />
      </div>
      <ul className="card eval-tools" aria-label="Tools and their tokens">
        {tools.map(({ name, description }, at) => (
          <Row key={name} name={name} description={description} edit={overrideOf(overrides, name)}>
            <span className="cost">
              <i style={{ width: `${((tokens[at] ?? 0) / most) * 100}%` }} />
            </span>
            {tokens[at] === null ? (
              <Badge tone="warning" title="A provider would refuse its schema">
                not offered
              </Badge>
            ) : (
              <span className="muted nowrap tokens">{tokens[at] && `≈ ${number(tokens[at])} tokens`}</span>
            )}
            <IconButton icon={Pencil} label={`Edit ${name}`} onClick={() => show({ editing: name })} />
          </Row>
        ))}
        {strays.map((name) => (
          <Row key={name} name={name} description="" edit={overrides[name]}>
            {tools.length > 0 && <Badge tone="warning">no such tool was seen</Badge>}
          </Row>
        ))}
      </ul>
    </div>
  );
}

type RowProps = { name: string; description: string; edit?: ToolOverride; children: ReactNode };

function Row({ name, description, edit, children }: RowProps): ReactNode {
  const undo = (): void => replaceEdits(without(useSetup.getState().overrides, name), `Undid the edit of ${name}`);
  return (
    <li>
      <div className="row">
        <code className="clip">
          {edit?.name && <s className="faint subject">{name}</s>}
          <b>{edit?.name ?? name}</b>
        </code>
        {edit && <Badge tone="info">edited</Badge>}
        {edit && <IconButton icon={Undo2} label={`Undo the edit of ${name}`} onClick={undo} />}
        <span className="grow" />
        {children}
      </div>
      {edit?.description !== undefined && <s className="faint description">{description}</s>}
      <p className="description">
        <Revealed text={edit?.description ?? description} />
      </p>
      {Object.entries(edit?.parameters ?? {}).map(([parameter, text]) => (
        <p key={parameter} className="description">
          <code className="subject">{parameter}</code>
          {text}
        </p>
      ))}
    </li>
  );
}
