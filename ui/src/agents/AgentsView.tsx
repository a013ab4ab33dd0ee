import { useQuery } from "@tanstack/react-query";
import { Copy } from "lucide-react";
import { useState, type ReactNode } from "react";
import { mcpServer } from "../api/desktop";
import { useStatus } from "../api/queries";
import { count, pretty } from "../format";
import { Button } from "../parts/Button";
import { Tabs } from "../parts/Choice";
import { Sheet } from "../parts/Layout";
import { Badge, Notice } from "../parts/Notice";
import { copy } from "../state/toasts";

type Server = { command: string; args: string[]; env?: Record<string, string> };

const common = (server: Server): string => pretty({ mcpServers: { webmcp: server } });

const CLIENTS = {
  "Claude Code": [".mcp.json", common],
  "Claude Desktop": ["claude_desktop_config.json", common],
  Cursor: ["~/.cursor/mcp.json", common],
  "VS Code": [".vscode/mcp.json", (server) => pretty({ servers: { webmcp: { type: "stdio", ...server } } })],
  Codex: ["~/.codex/config.toml", toml],
  "Gemini CLI": ["~/.gemini/settings.json", common],
} satisfies Record<string, [file: string, write: (server: Server) => string]>;

type Client = keyof typeof CLIENTS;

function toml({ command, args, env = {} }: Server): string {
  const variables = Object.entries(env).map(([name, value]) => `env.${name} = ${JSON.stringify(value)}`);
  return [
    "[mcp_servers.webmcp]",
    `command = ${JSON.stringify(command)}`,
    `args = ${JSON.stringify(args)}`,
    ...variables,
  ].join("\n");
}

export function AgentsView(): ReactNode {
  const [client, setClient] = useState<Client>("Claude Code");
  const { data } = useQuery({ queryKey: ["mcpServer"], queryFn: mcpServer });
  const connected = useStatus()?.clients.filter((kind) => kind === "mcp").length ?? 0;
  const [file, write] = CLIENTS[client];
  const text = write({
    command: data?.program ?? "webmcp",
    args: ["mcp"],
    env: data?.home ? { WEBMCP_HOME: data.home } : undefined,
  });
  return (
    <Sheet
      title="Agents"
      lead="Give any MCP client the tools of the pages listed here. Its calls follow your rules, and appear in the log under its name."
      actions={connected > 0 && <Badge tone="ok">{count(connected, "agent")} connected</Badge>}
    >
      {data && !data.program && (
        <Notice tone="warning">
          The webmcp command was not found. Install it, or put its full path in the configuration.
        </Notice>
      )}
      <div className="boxed">
        <div className="bar">
          <Tabs
            label="MCP clients"
            value={client}
            onChange={setClient}
            options={Object.keys(CLIENTS).map((name) => ({ value: name as Client, label: name }))}
          />
        </div>
        <div className="padded stack">
          <div className="row">
            <p className="muted grow">
              Add this to <code>{file}</code>
            </p>
            <Button icon={Copy} onClick={() => copy("the configuration", text)}>
              Copy
            </Button>
          </div>
          <pre>{text}</pre>
        </div>
      </div>
    </Sheet>
  );
}
