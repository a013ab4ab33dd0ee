import { createElement, type ReactNode } from "react";
import { AgentsView } from "../agents/AgentsView";
import { Asks } from "../ask/Asks";
import { CallView } from "../call/CallView";
import { ChatView } from "../chat/ChatView";
import { ChecksView } from "../checks/ChecksView";
import { CommandsDialog } from "../checks/CommandsDialog";
import { AttachDialog } from "../connect/AttachDialog";
import { OpenDialog } from "../connect/OpenDialog";
import { Welcome } from "../connect/Welcome";
import { EvalsView } from "../evals/EvalsView";
import { FiguresView } from "../figures/Figures";
import { FindingsView } from "../findings/FindingsView";
import { ForgetDialog } from "../log/ForgetDialog";
import { LogPane } from "../log/LogPane";
import { ModelDialog } from "../models/ModelDialog";
import { OriginView } from "../page/OriginView";
import { PageView } from "../page/PageView";
import { Palette } from "../palette/Palette";
import { Boundary } from "../parts/Boundary";
import { Split } from "../parts/Layout";
import { Toasts } from "../parts/Toasts";
import { ExportDialog } from "../reports/ExportDialog";
import { SavedTestDialog, SaveTestDialog } from "../reports/SaveTestDialog";
import { RulesView } from "../rules/RulesView";
import { Sidebar } from "../sidebar/Sidebar";
import { useWorkbench, type Selection } from "../state/workbench";
import { ToolView } from "../tool/ToolView";
import { Banners } from "./Banners";
import { Header } from "./Header";
import { QuitDialog } from "./QuitDialog";
import "./frame.css";

const SECTIONS = {
  chat: ChatView,
  findings: FindingsView,
  figures: FiguresView,
  checks: ChecksView,
  evals: EvalsView,
  rules: RulesView,
  agents: AgentsView,
};
const DIALOGS = {
  palette: Palette,
  open: OpenDialog,
  attach: AttachDialog,
  export: ExportDialog,
  forget: ForgetDialog,
};

export function App(): ReactNode {
  // An eval has no open page and no row in the log, so it gets their room.
  const isEvals = useWorkbench(({ section }) => section === "evals");
  return (
    <>
      <Header />
      <Banners />
      <div className="fill">{isEvals ? <Middle /> : <Panes />}</div>
      <Dialogs />
      <CommandsDialog />
      <ModelDialog />
      <Asks />
      <Toasts />
    </>
  );
}

function Panes(): ReactNode {
  return (
    <Split label="the log" orientation="vertical" sizes={[{ minSize: 240 }, { defaultSize: "31%", minSize: 90 }]}>
      <Split
        label="the list of pages"
        sizes={[
          { defaultSize: 280, minSize: 230, maxSize: 520, groupResizeBehavior: "preserve-pixel-size" },
          { minSize: 606 },
        ]}
      >
        <Sidebar />
        <Middle />
      </Split>
      <LogPane />
    </Split>
  );
}

function Middle(): ReactNode {
  const section = useWorkbench((state) => state.section);
  const selection = useWorkbench((state) => state.selection);
  const Section = section === "inspect" ? null : SECTIONS[section];
  return (
    <main className="pane">
      <Boundary key={Section ? section : JSON.stringify(selection)}>
        {Section ? <Section /> : <Selected selection={selection} />}
      </Boundary>
    </main>
  );
}

function Selected({ selection }: { selection: Selection | null }): ReactNode {
  switch (selection?.kind) {
    case "tool":
      return <ToolView address={selection.address} />;
    case "page":
      return <PageView id={selection.id} />;
    case "origin":
      return <OriginView origin={selection.origin} />;
    case "call":
      return <CallView id={selection.id} />;
    default:
      return <Welcome />;
  }
}

function Dialogs(): ReactNode {
  const dialog = useWorkbench((state) => state.dialog);
  if (dialog?.kind === "quit") return <QuitDialog origins={dialog.origins} />;
  if (dialog?.kind === "saveTest") return <SaveTestDialog source={dialog.source} />;
  if (dialog?.kind === "savedTest") return <SavedTestDialog title={dialog.title} notes={dialog.notes} />;
  return dialog && createElement(DIALOGS[dialog.kind]);
}
