import { Globe, MousePointerClick, Plug, Sparkles, Stethoscope, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import logo from "../../../icons/icon.svg";
import { usePages } from "../api/queries";
import { diagnose } from "../page/actions";
import { Keys } from "../palette/Keys";
import { Button, Spinner } from "../parts/Button";
import { Empty } from "../parts/Notice";
import { openDialog } from "../state/workbench";
import { openDemo, useOpeningDemo } from "./demo";
import "./connect.css";

/** What the middle shows while nothing is selected. */
export function Welcome(): ReactNode {
  const pages = usePages();

  const opening = useOpeningDemo();
  const open = (): void => openDialog({ kind: "open" });

  if (!opening && pages.some((page) => page.toolCount > 0)) {
    return (
      <Empty icon={MousePointerClick} title="Choose a tool">
        Pick one on the left, or search them all with <Keys command="palette" />.
      </Empty>
    );
  }
  if (!opening && pages.length > 0) {
    const support = pages.flatMap((page) => page.frames).map((frame) => frame.support);
    const isOff = support.includes("off") && !support.includes("native") && !support.includes("polyfill");
    const actions = (
      <>
        <Button look="primary" icon={Stethoscope} onClick={diagnose}>
          Find out why
        </Button>
        <Button onClick={open}>Open a URL</Button>
      </>
    );
    return (
      <Empty
        icon={Stethoscope}
        title={isOff ? "WebMCP is off in these pages" : "No open page has tools"}
        actions={actions}
      >
        {isOff
          ? "Turn on chrome://flags/#enable-webmcp-testing and restart the browser, or open your page in a browser of our own, where it is on."
          : "Tools appear here as soon as a page registers them."}
      </Empty>
    );
  }
  return (
    <div className="welcome scroll">
      <img src={logo} alt="" />
      <h1>Inspect the tools of any page</h1>
      <p className="muted">Run them by hand, watch every call, and decide what agents may do.</p>
      <div className="starts">
        <Start icon={Globe} title="Open a URL" onClick={open}>
          In a separate browser with WebMCP turned on.
        </Start>
        <Start icon={Plug} title="Attach to a browser" onClick={() => openDialog({ kind: "attach" })}>
          The one you use every day, with its tabs and logins.
        </Start>
        <Start icon={Sparkles} title="Try the demo" busy={opening} onClick={openDemo}>
          A small shop, and a page of typical mistakes.
        </Start>
      </div>
    </div>
  );
}

type StartProps = { icon: LucideIcon; title: string; busy?: boolean; onClick: () => void; children: ReactNode };

function Start({ icon: Icon, title, busy, onClick, children }: StartProps): ReactNode {
  return (
    <button type="button" disabled={busy} onClick={onClick}>
      {busy ? <Spinner /> : <Icon />}
      <b>{title}</b>
      <span className="muted">{children}</span>
    </button>
  );
}
