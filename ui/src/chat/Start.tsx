import { AppWindow, Bot, MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import { usePages } from "../api/queries";
import { host } from "../format";
import { chooseModel } from "../models/useModel";
import { runCommand } from "../palette/commands";
import { Button } from "../parts/Button";
import { Empty } from "../parts/Notice";
import { NEW } from "./chats";
import { PageChoices } from "./pages";
import type { Setup } from "./setup";

/** A conversation before its first prompt: what is still to be chosen. */
export function Start({ setup: { page, model } }: { setup: Setup }): ReactNode {
  const pages = usePages();
  if (pages.length === 0) {
    const actions = (
      <>
        <Button look="primary" onClick={() => runCommand("open")}>
          Open a URL
        </Button>
        <Button onClick={() => runCommand("demo")}>Try the demo</Button>
      </>
    );
    return (
      <Empty icon={MessageSquare} title="See how a model uses your tools" actions={actions}>
        Open a page, and ask a model for something as a user would. It gets the page's tools, and you see each call.
      </Empty>
    );
  }
  if (!page) {
    const choices = <PageChoices id={NEW} among={pages.toSorted((a, b) => b.toolCount - a.toolCount)} />;
    return (
      <Empty icon={AppWindow} title="Choose a page" actions={choices}>
        The model gets the tools of one tab, and is shown nothing of the others.
      </Empty>
    );
  }
  if (!model) {
    const choose = (
      <Button look="primary" onClick={chooseModel}>
        Choose a model
      </Button>
    );
    return (
      <Empty icon={Bot} title="Which model?" actions={choose}>
        Use one that runs on this machine, or a provider's with your key. Nothing is sent until you have chosen.
      </Empty>
    );
  }
  return (
    <Empty icon={MessageSquare} title={`Ask for something that ${page.title.slice(0, 60) || host(page.origin)} can do`}>
      Say it as a user would, without naming a tool. {model.name} calls the page's tools for real, as an agent under your
      rules.
    </Empty>
  );
}
