import { Crosshair, Search } from "lucide-react";
import type { ReactNode } from "react";
import logo from "../../../icons/icon.svg";
import { useIsChatting } from "../chat/chats";
import { useFindingsInScope } from "../findings/FindingsView";
import { host } from "../format";
import { Keys } from "../palette/Keys";
import { Button, Spinner } from "../parts/Button";
import { Counted, Tabs } from "../parts/Choice";
import { Progress } from "../reports/Progress";
import { openDialog, update, useWorkbench, type Section } from "../state/workbench";

export function Header(): ReactNode {
  const section = useWorkbench((state) => state.section);
  const scope = useWorkbench((state) => state.scope);
  const findings = useFindingsInScope().length;
  const isChatting = useIsChatting() && section !== "chat";
  return (
    <header className="app-head">
      <img src={logo} alt="WebMCP Inspector" />
      <Tabs<Section>
        label="Sections"
        value={section}
        onChange={(section) => update({ section })}
        options={[
          { value: "inspect", label: "Inspect" },
          { value: "chat", label: <>Chat {isChatting && <Spinner />}</> },
          { value: "findings", label: <Counted count={findings}>Findings</Counted> },
          { value: "figures", label: "Figures" },
          { value: "checks", label: "Tests" },
          { value: "evals", label: "Evals" },
          { value: "rules", label: "Rules" },
          { value: "agents", label: "Agents" },
        ]}
      />
      <span className="grow" />
      <Progress />
      {scope && (
        <div className="scope" role="status">
          <Crosshair />
          <span className="clip" title={scope}>
            Only {host(scope)}
          </span>
          <Button look="link" data-command="showAll" onClick={() => update({ scope: null })}>
            Show all
          </Button>
        </div>
      )}
      <Button icon={Search} aria-label="Commands" onClick={() => openDialog({ kind: "palette" })}>
        <span>Commands</span>
        <Keys command="palette" />
      </Button>
    </header>
  );
}
