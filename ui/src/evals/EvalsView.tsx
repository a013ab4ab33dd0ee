import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { FileJson, FlaskConical, FolderOpen, Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import type { Source } from "../api/checks";
import { listEval } from "../api/evals";
import { chooseProject, chooseSuite, useListing, useSource } from "../checks/source";
import { Button } from "../parts/Button";
import { Split } from "../parts/Layout";
import { Empty, Failure } from "../parts/Notice";
import { Contents } from "./Contents";
import { EvalBar } from "./EvalBar";
import { GenerateDialog } from "./GenerateDialog";
import { draftCases, useListedTools, useWork } from "./jobs";
import { OverridesDialog } from "./OverridesDialog";
import { useShown } from "./results";
import { SetupPane } from "./SetupPane";
import { useSetup } from "./setup";
import { show, useView } from "./view";
import "./evals.css";

export function EvalsView(): ReactNode {
  const source = useSource();
  const shown = useShown();
  return (
    <>
      <Split
        label="the eval's set-up"
        sizes={[
          { defaultSize: 280, minSize: 250, maxSize: 520, groupResizeBehavior: "preserve-pixel-size" },
          { minSize: 606 },
        ]}
      >
        <SetupPane source={source} />
        {source ? <Opened source={source} /> : shown ? <Contents shown={shown} /> : <Start />}
      </Split>
      <Dialogs />
    </>
  );
}

function Opened({ source }: { source: Source }): ReactNode {
  const version = useListing(source).data?.version ?? "";
  const { data: cases, error } = useQuery({
    queryKey: ["listEval", source, version],
    queryFn: () => listEval(source),
    enabled: version !== "",
    placeholderData: keepPreviousData,
  });
  const shown = useShown();
  return (
    <>
      <Contents shown={shown} suite={{ version, cases, error }} />
      <EvalBar version={version} cases={cases?.length ?? 0} shown={shown} />
    </>
  );
}

function Start(): ReactNode {
  const { doing, error } = useWork();
  const actions = (
    <>
      <Button look="primary" icon={FolderOpen} onClick={chooseProject}>
        Open a project…
      </Button>
      <Button icon={FileJson} onClick={chooseSuite}>
        Open a suite…
      </Button>
      <Button icon={Sparkles} busy={doing === "tools"} onClick={draftCases}>
        Draft cases…
      </Button>
    </>
  );
  return (
    <>
      {error && (
        <div className="run-error">
          <Failure error={error} />
        </div>
      )}
      <Empty icon={FlaskConical} title="Will a model use your tools right?" actions={actions}>
        An eval gives each case's messages to a model several times, and says why runs fail and which tools get
        confused. With no cases yet, give a page or a tools file on the left, and have a model draft some.
      </Empty>
    </>
  );
}

function Dialogs(): ReactNode {
  const editing = useView((view) => view.editing);
  const draftingFrom = useView((view) => view.draftingFrom);
  const overrides = useSetup((setup) => setup.overrides);
  const tools = useListedTools();
  if (draftingFrom) return <GenerateDialog tools={draftingFrom} />;
  return (
    editing !== null && (
      <OverridesDialog
        tools={tools}
        first={editing}
        value={overrides}
        onChange={(overrides) => useSetup.setState({ overrides })}
        onClose={() => show({ editing: null })}
      />
    )
  );
}
