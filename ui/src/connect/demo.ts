import { create } from "zustand";
import { send } from "../api/service";
import { arriveAt } from "../page/actions";
import { attempt } from "../state/toasts";

export const useOpeningDemo = create<boolean>(() => false);

export function openDemo(): void {
  useOpeningDemo.setState(true, true);
  attempt(
    send("Demo", {})
      .then(arriveAt)
      .finally(() => useOpeningDemo.setState(false, true)),
  );
}
