import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { removeKey, saveKey } from "../api/models";
import type { Destination, ModelChoice, Provider } from "../api/types";
import { Button } from "../parts/Button";
import { Segments } from "../parts/Choice";
import { Dialog } from "../parts/Dialog";
import { Part } from "../parts/Layout";
import { Failure, Notice } from "../parts/Notice";
import { usePreferences } from "../state/preferences";
import { LocalModels } from "./LocalModels";
import { refreshDestinations, useDestination, useIsChoosing } from "./useModel";

const PROVIDERS: { value: Provider; label: string }[] = [
  { value: "openai", label: "OpenAI" },
  { value: "anthropic", label: "Anthropic" },
  { value: "gemini", label: "Gemini" },
  { value: "ollama", label: "Ollama" },
];

const close = (): void => useIsChoosing.setState(false, true);

export const ModelDialog = (): ReactNode => useIsChoosing() && <Chooser />;

function Chooser(): ReactNode {
  const [draft, setDraft] = useState(usePreferences.getState().model);
  const [key, setKey] = useState("");
  const { data: destination, error } = useDestination(draft);
  const forget = useMutation({ mutationFn: removeKey, onSettled: refreshDestinations });
  const choose = useMutation({
    mutationFn: async (choice: ModelChoice) => {
      if (key) await saveKey(choice, key);
      await refreshDestinations();
      usePreferences.setState({ model: { ...choice, name: choice.name.trim() } });
    },
    onSuccess: close,
  });
  // A key that was typed for one server must not be saved for another.
  function startWith(choice: ModelChoice): void {
    setDraft(choice);
    setKey("");
    choose.reset();
  }
  const isReady = draft?.name.trim() && destination && (key || !destination.problem);
  return (
    <Dialog
      title="Choose a model"
      onCancel={close}
      onSubmit={() => draft && isReady && choose.mutate(draft)}
      action={
        <Button type="submit" look="primary" disabled={!isReady} busy={choose.isPending}>
          Use this model
        </Button>
      }
    >
      <LocalModels chosen={draft} onChoose={startWith} />
      <Part title="Or a provider, or any server with its protocol">
        <Segments
          label="Provider"
          options={PROVIDERS}
          value={draft?.provider ?? null}
          onChange={(provider) => provider !== draft?.provider && startWith({ provider, name: "", baseUrl: null })}
        />
        {draft && (
          <div className="model-fields">
            <label htmlFor="model-name">Model</label>
            <input
              id="model-name"
              placeholder="Its name, as the server knows it"
              spellCheck={false}
              value={draft.name}
              onChange={(event) => setDraft({ ...draft, name: event.target.value })}
            />
            <label htmlFor="model-address">Address</label>
            <input
              id="model-address"
              placeholder={destination?.address}
              spellCheck={false}
              value={draft.baseUrl ?? ""}
              onChange={(event) => setDraft({ ...draft, baseUrl: event.target.value || null })}
            />
            <label htmlFor="model-key">Key</label>
            <span className="row">
              <input
                id="model-key"
                type="password"
                autoComplete="off"
                placeholder={destination && keyHint(destination)}
                value={key}
                onChange={(event) => setKey(event.target.value)}
              />
              {destination?.key?.kind === "store" && (
                <Button busy={forget.isPending} onClick={() => forget.mutate(draft)}>
                  Remove the key
                </Button>
              )}
            </span>
          </div>
        )}
      </Part>
      {!error && <Whereto destination={destination} hasNewKey={key !== ""} />}
      <Failure error={error ?? choose.error ?? forget.error} />
    </Dialog>
  );
}

function keyHint({ key, problem }: Destination): string {
  if (key) return key.kind === "store" ? "Saved in the system's key store" : `From ${key.name}`;
  return problem ? "Required" : "None, unless the server needs one";
}

function Whereto({ destination, hasNewKey }: { destination?: Destination; hasNewKey: boolean }): ReactNode {
  if (!destination) return <Notice tone="info">Nothing is sent anywhere until you have chosen a model.</Notice>;
  const { address, local, relayed, unencrypted, key } = destination;
  const elsewhere = relayed ? "and from there to Ollama's cloud" : "on another computer";
  return (
    <Notice tone={local ? "ok" : unencrypted ? "warning" : "info"}>
      Your messages, the page's tools and their results will go to <b>{address}</b>,{" "}
      {local ? "on this computer" : elsewhere}
      {unencrypted ? ", without encryption." : "."}
      {hasNewKey && " The key will be saved in the system's key store, for that address alone."}
      {key?.kind === "variable" && !hasNewKey && ` So will the key in ${key.name}.`}
    </Notice>
  );
}
