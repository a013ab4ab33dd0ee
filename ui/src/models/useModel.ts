import { keepPreviousData, skipToken, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { create } from "zustand";
import { modelDestination } from "../api/models";
import { queries } from "../api/queries";
import type { Destination, ModelChoice } from "../api/types";
import { usePreferences } from "../state/preferences";

/** Apart from the other dialogs, as it may open over one. */
export const useIsChoosing = create(() => false);

export const chooseModel = (): void => useIsChoosing.setState(true, true);

/** The model that the user has chosen, and where its prompts go. */
export function useModel(): { choice: ModelChoice | null; destination: Destination | undefined } {
  const choice = usePreferences((preferences) => preferences.model);
  return { choice, destination: useDestination(choice).data };
}

export function useDestination(choice: ModelChoice | null): UseQueryResult<Destination> {
  return useQuery({
    queryKey: ["destination", choice],
    queryFn: choice ? () => modelDestination(choice) : skipToken,
    placeholderData: keepPreviousData,
  });
}

export const refreshDestinations = (): Promise<void> => queries.invalidateQueries({ queryKey: ["destination"] });

export const placeOf = ({ local, relayed, address }: Destination): string =>
  local ? "this computer" : relayed ? "Ollama's cloud" : new URL(address).host;
