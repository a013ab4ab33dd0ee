import { useMutation, useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { planGenerate, runGenerate, type RouteTools } from "../api/evals";
import type { GenerateEvent, GenerateReport } from "../api/types";
import { perform, stop } from "../checks/jobs";
import { Busy } from "../checks/RunBar";
import { useSource } from "../checks/source";
import { count, number } from "../format";
import { ModelPicker } from "../models/ModelPicker";
import { useModel } from "../models/useModel";
import { Button } from "../parts/Button";
import { Dialog, DoneDialog } from "../parts/Dialog";
import { Failure, Notice } from "../parts/Notice";
import { SuiteChoice } from "../reports/SuiteChoice";
import { fileName } from "../reports/transfers";
import { usePreferences } from "../state/preferences";
import { attempt, tell } from "../state/toasts";
import { Names } from "./Compare";
import { show } from "./view";

const TITLE = "Draft cases";

export function GenerateDialog({ tools }: { tools: RouteTools[] }): ReactNode {
  const [source, { choice: model }] = [useSource(), useModel()];
  const [path, setPath] = useState(source?.kind === "suite" ? source.path : "");
  const [progress, setProgress] = useState<GenerateEvent>();
  const plan = useQuery({
    queryKey: ["planGenerate", tools, path],
    queryFn: () => planGenerate(tools, path),
    enabled: path !== "",
  });
  const drafting = useMutation({
    mutationFn: () => perform(null, "nothing", () => runGenerate({ tools, model: model!, path }, setProgress)),
  });

  function finish(): void {
    show({ draftingFrom: null });
    const added = drafting.data?.cases.length ?? progress?.added ?? 0;
    if (drafting.isPending) attempt(stop());
    if (added > 0 && !drafting.data)
      tell(`Stopped. ${fileName(path)} keeps the ${count(added, "case")} drafted so far.`);
    if (added > 0 && source?.kind !== "project") usePreferences.setState({ suitePath: path });
  }

  if (drafting.data) {
    return (
      <DoneDialog label={TITLE} title={TITLE} onClose={finish}>
        <Drafted report={drafting.data} />
        {source?.kind === "project" && (
          <p className="muted">
            The project has them if its <code>suites</code> name the file.
          </p>
        )}
      </DoneDialog>
    );
  }
  const { isPending } = drafting;
  const names = new Set(tools.flatMap((route) => route.tools.map(({ name }) => name)));
  return (
    <Dialog
      title={TITLE}
      onSubmit={() => drafting.mutate()}
      onCancel={finish}
      action={
        <Button type="submit" look="primary" disabled={!plan.data || !model} busy={isPending}>
          Draft them
        </Button>
      }
    >
      <p className="muted">
        A model reads the definitions of {count(names.size, "tool")} and writes requests for each, with near misses and
        some that need no tool. The suite keeps its cases.
      </p>
      <SuiteChoice path={path} onChange={setPath} disabled={isPending} />
      <ModelPicker />
      {plan.data && <Notice tone="info">{plan.data.summary}</Notice>}
      {isPending && progress && (
        <div className="row" role="status">
          <Busy>{`${number(progress.done)} of ${count(progress.total, "request")}, ${count(progress.added, "case")} added`}</Busy>
        </div>
      )}
      <Failure error={plan.error ?? drafting.error} />
    </Dialog>
  );
}

function Drafted({ report: { summary, error, cases, dropped } }: { report: GenerateReport }): ReactNode {
  return (
    <>
      <Failure error={error} />
      <Notice tone={cases.length > 0 ? "ok" : "warning"}>{summary}</Notice>
      {dropped.length > 0 && <Names summary={`${count(dropped.length, "draft")} left out`} names={dropped} />}
    </>
  );
}
