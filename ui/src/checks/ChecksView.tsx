import type { ReactNode } from "react";
import { Sheet } from "../parts/Layout";
import { Contract } from "./Contract";
import { Suite } from "./Suite";

export function ChecksView(): ReactNode {
  return (
    <Sheet
      title="Tests"
      lead={
        <>
          Catch regressions without a model. The same files work in CI, with <code>webmcp test</code> and{" "}
          <code>webmcp diff</code>.
        </>
      }
    >
      <Suite />
      <Contract />
    </Sheet>
  );
}
