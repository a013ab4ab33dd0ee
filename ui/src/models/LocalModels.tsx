import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { localModels } from "../api/models";
import type { ModelChoice } from "../api/types";
import { Part } from "../parts/Layout";

type Props = { chosen: ModelChoice | null; onChoose: (choice: ModelChoice) => void };

export function LocalModels({ chosen, onChoose }: Props): ReactNode {
  // The user may start a server while this is open.
  const { data: servers } = useQuery({ queryKey: ["localModels"], queryFn: localModels, refetchInterval: 3000 });
  const isChosen = ({ provider, name, baseUrl }: ModelChoice): boolean =>
    provider === chosen?.provider && name === chosen.name && baseUrl === chosen.baseUrl;
  return (
    <Part title="On this computer">
      <div className="card local-models" role="radiogroup" aria-label="Local models">
        {!servers?.length && <p className="muted">{servers ? "No Ollama or llama.cpp is running." : "Looking…"}</p>}
        {servers?.flatMap(({ name, address, models }) =>
          models.length === 0 ? (
            <p key={address} className="muted">
              {name} has no model yet. <code>ollama pull qwen3</code> gets one.
            </p>
          ) : (
            models.map((model) => (
              <label key={`${address} ${model.name}`} className="row" title={address}>
                <input type="radio" name="local" checked={isChosen(model)} onChange={() => onChoose(model)} />
                <b className="clip grow">{model.name}</b>
                <span className="muted nowrap">{name}</span>
              </label>
            ))
          ),
        )}
      </div>
    </Part>
  );
}
