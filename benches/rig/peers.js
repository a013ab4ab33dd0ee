// The peers, each with a home folder of its own, and with telemetry and update checks off.
import { chmodSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { run } from "./process.js";
import { defer, temporaryFolder } from "./scope.js";

const installed = (path) => fileURLToPath(new URL(`../node_modules/${path}`, import.meta.url));
const environment = (variables) => ({ PATH: process.env.PATH, HOME: temporaryFolder(), ...variables });

export const devtools = (browser) => ({
  command: process.execPath,
  args: [
    installed(".bin/chrome-devtools-mcp"),
    "--categoryExperimentalWebmcp",
    "--no-usage-statistics",
    "--no-performance-crux",
    `--wsEndpoint=${browser.address}`,
  ],
  env: environment({ CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1", CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: "1" }),
  echo: (input) => ({
    name: "execute_webmcp_tool",
    arguments: { pageId: 1, toolName: "echo", input: JSON.stringify(input) },
  }),
});

export const playwright = (browser) => ({
  command: process.execPath,
  // By default it waits half a second after each call.
  args: [installed(".bin/playwright-mcp"), "--timeout-settle=0", `--cdp-endpoint=${browser.address}`],
  env: environment({}),
  // It offers a page's tools once it has taken a snapshot.
  opening: { name: "browser_snapshot", arguments: {} },
  echo: (input) => ({ name: "webmcp_echo", arguments: input }),
});

/** The native program in its npm package, without the Node script that would start it. */
export function agentBrowser(browser) {
  const command = installed(`agent-browser/bin/agent-browser-linux-${process.arch}`);
  chmodSync(command, 0o755);
  const env = environment({ AGENT_BROWSER_NO_VERSION_CHECK: "1", AGENT_BROWSER_CDP: browser.address });
  // It leaves a daemon behind.
  defer(() => run(command, ["close"], env));
  return {
    command,
    args: ["mcp", "--tools", "webmcp"],
    env,
    echo: (params) => ({ name: "agent_browser_webmcp_invoke", arguments: { tool: "echo", params } }),
  };
}
