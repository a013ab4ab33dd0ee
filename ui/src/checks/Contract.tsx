import { useMutation } from "@tanstack/react-query";
import { save } from "@tauri-apps/plugin-dialog";
import { Camera, GitCompareArrows } from "lucide-react";
import { useState, type ReactNode } from "react";
import { diffSnapshot, saveSnapshot } from "../api/desktop";
import { usePages } from "../api/queries";
import { count } from "../format";
import { Button } from "../parts/Button";
import { Part } from "../parts/Layout";
import { Badge, Failure, Notice, ToneIcon } from "../parts/Notice";
import { chooseJson, fileName } from "../reports/transfers";
import { attempt, tell } from "../state/toasts";

export function Contract(): ReactNode {
  const pages = usePages().filter((page) => page.toolCount > 0);
  const [chosen, choose] = useState("");
  const page = (pages.find(({ id }) => id === chosen) ?? pages[0])?.id;
  const scope = { page };

  async function snapshot(): Promise<void> {
    const path = await save({ title: "Save a snapshot", defaultPath: "tools.json" });
    if (path) tell(`Saved ${count(await saveSnapshot(scope, path), "tool")} to ${fileName(path)}`);
  }

  const compare = useMutation({
    async mutationFn() {
      const path = await chooseJson("Choose a snapshot");
      return path === null ? null : { file: fileName(path), changes: await diffSnapshot(scope, path) };
    },
  });
  const { file, changes } = compare.data ?? {};

  return (
    <Part title="Contract">
      <div className="row">
        <select
          aria-label="Page"
          value={page}
          onChange={(event) => {
            choose(event.target.value);
            compare.reset();
          }}
        >
          {pages.map(({ id, title, url }) => (
            <option key={id} value={id}>
              {title || url}
            </option>
          ))}
          {!page && <option>No open page has tools</option>}
        </select>
        <Button icon={Camera} disabled={!page} onClick={() => attempt(snapshot())}>
          Save a snapshot…
        </Button>
        <Button icon={GitCompareArrows} disabled={!page} busy={compare.isPending} onClick={() => compare.mutate()}>
          Compare with one…
        </Button>
      </div>
      <Failure error={compare.error} />
      {!changes ? (
        <p className="muted">
          A snapshot holds a page's tool definitions. Compare later to see what would break an agent.
        </p>
      ) : changes.length === 0 ? (
        <Notice tone="ok">The tools are the same as in {file}.</Notice>
      ) : (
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
      )}
    </Part>
  );
}
