import { useQuery } from "@tanstack/react-query";
import { save } from "@tauri-apps/plugin-dialog";
import { Camera, GitCompareArrows } from "lucide-react";
import { useState, type ReactNode } from "react";
import { diffSnapshot, saveSnapshot } from "../api/checks";
import { SHARED, usePages, useReply } from "../api/queries";
import type { ContractChange } from "../api/types";
import { count } from "../format";
import { Button } from "../parts/Button";
import { Part } from "../parts/Layout";
import { Badge, Failure, Notice, ToneIcon } from "../parts/Notice";
import { chooseJson, fileName } from "../reports/transfers";
import { attempt, tell } from "../state/toasts";

export function PageContract(): ReactNode {
  const all = usePages();
  const [chosen, choose] = useState<string>();
  const [path, setPath] = useState<string>();
  const pages = all.filter(({ id, toolCount }) => toolCount > 0 || id === chosen);
  // Once a page has been used, no other takes its place.
  const page = (chosen || pages.length !== 1 ? pages.find(({ id }) => id === chosen) : pages[0])?.id;

  // The comparison follows the page's tools.
  const toolsReadAt = useReply("Tools", { scope: {} }, SHARED).dataUpdatedAt;
  const compare = useQuery({
    queryKey: ["diffSnapshot", page, path, toolsReadAt],
    queryFn: () => diffSnapshot({ page }, path!),
    enabled: Boolean(page && path),
    placeholderData: (last, query) => (query?.queryKey[1] === page && query?.queryKey[2] === path ? last : undefined),
    gcTime: 0,
  });
  const changes = compare.error ? undefined : compare.data;

  async function snapshot(): Promise<void> {
    choose(page);
    const target = await save({ title: "Save a snapshot", defaultPath: "tools.json" });
    if (!target) return;
    tell(`Saved ${count(await saveSnapshot({ page }, target), "tool")} to ${fileName(target)}`);
    setPath(undefined);
  }

  async function chooseSnapshot(): Promise<void> {
    choose(page);
    setPath(undefined);
    setPath((await chooseJson("Choose a snapshot")) ?? undefined);
  }

  return (
    <Part title="Snapshot of an open page">
      <div className="row">
        <select aria-label="Page" value={page ?? ""} onChange={(event) => choose(event.target.value)}>
          {!page && <option value="">{pages.length > 0 ? "Choose a page" : "No open page has tools"}</option>}
          {pages.map(({ id, title, url }) => (
            <option key={id} value={id}>
              {title ? `${title} (${url})` : url}
            </option>
          ))}
        </select>
        <Button icon={Camera} disabled={!page} onClick={() => attempt(snapshot())}>
          Save a snapshot…
        </Button>
        <Button icon={GitCompareArrows} disabled={!page} onClick={() => attempt(chooseSnapshot())}>
          Compare with one…
        </Button>
      </div>
      <Failure error={compare.error} />
      {!changes || !path ? (
        <p className="muted">
          A snapshot holds a page's tool definitions. Compare later to see what would break an agent.
        </p>
      ) : changes.length === 0 ? (
        <Notice tone="ok">The tools are the same as in {fileName(path)}.</Notice>
      ) : (
        <Changes file={fileName(path)} changes={changes} />
      )}
    </Part>
  );
}

export function Changes({ file, changes }: { file: string; changes: ContractChange[] }): ReactNode {
  return (
    <ul className="card" aria-label={`Changes since ${file}`}>
      {changes.map(({ tool, breaking, place, message }, index) => (
        <li key={index} className="entry">
          <ToneIcon tone={breaking ? "error" : "info"} />
          <p className="grow">
            <code className="subject">{tool}</code>
            {place && <code className="muted">{place} </code>}
            {message}
          </p>
          <div className="nowrap">{breaking && <Badge tone="error">breaking</Badge>}</div>
        </li>
      ))}
    </ul>
  );
}
