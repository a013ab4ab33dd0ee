import type { MouseEvent } from "react";

/** Ignores the second click of a double click, which would undo the first or land on whatever took its place. */
export const firstClick =
  (action: () => void) =>
  ({ detail }: MouseEvent): void => {
    if (detail <= 1) action();
  };
