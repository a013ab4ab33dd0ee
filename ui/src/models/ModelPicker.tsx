import { Cloud, Cpu, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../parts/Button";
import { chooseModel, placeOf, useModel } from "./useModel";
import "./models.css";

/** Names the model and where its prompts go, and opens the dialog that changes them. */
export function ModelPicker(): ReactNode {
  const { choice, destination } = useModel();
  const goesTo = destination && `The page's tools and their results go to ${destination.address}`;
  return (
    <span className="model-picker">
      <Button
        icon={destination?.problem ? TriangleAlert : destination?.local === false ? Cloud : Cpu}
        aria-label={choice ? "Change the model" : undefined}
        title={destination?.problem ?? goesTo}
        onClick={chooseModel}
      >
        <span className="clip">{choice?.name ?? "Choose a model"}</span>
        {destination && <span className="faint clip">{placeOf(destination)}</span>}
      </Button>
    </span>
  );
}
