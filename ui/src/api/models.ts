// The commands of the model picker; src-tauri/src/models.rs has the other half of each.

import { invoke } from "@tauri-apps/api/core";
import type { Destination, LocalServer, ModelChoice } from "./types";

export const localModels = (): Promise<LocalServer[]> => invoke("local_models");
export const modelDestination = (choice: ModelChoice): Promise<Destination> => invoke("model_destination", { choice });
export const saveKey = (choice: ModelChoice, key: string): Promise<void> => invoke("save_key", { choice, key });
export const removeKey = (choice: ModelChoice): Promise<boolean> => invoke("remove_key", { choice });
