import { Braces, Code, Copy, FlaskConical, Link2, Terminal } from "lucide-react";
import type { ReactNode } from "react";
import { send } from "../api/service";
import type { Call, Snippets } from "../api/types";
import { pretty } from "../format";
import { Menu } from "../parts/Menu";
import { saveAsTest } from "../reports/transfers";
import { copy, copyLink } from "../state/toasts";

export function CallMenu({ call }: { call: Call }): ReactNode {
  const { id, origin, uid, output } = call;
  const snippet = (kind: keyof Snippets): Promise<string> => send("GetSnippets", { id }).then((all) => all[kind]);
  return (
    <Menu
      label="Copy or save this call"
      items={[
        {
          label: "Copy the result",
          icon: Copy,
          run: () => copy("the result", typeof output === "string" ? output : pretty(output)),
        },
        { label: "Copy as JSON", icon: Braces, run: () => copy("the call", pretty(call)) },
        { label: "Copy as a CLI command", icon: Terminal, run: () => copy("the command", snippet("command")) },
        { label: "Copy as a console snippet", icon: Code, run: () => copy("the snippet", snippet("console")) },
        { label: "Copy link", icon: Link2, run: () => copyLink({ origin, call: uid }) },
        { label: "Save as test…", icon: FlaskConical, run: () => saveAsTest([id]) },
      ]}
    />
  );
}
