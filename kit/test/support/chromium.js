import { on } from "node:events";
import { join } from "node:path";
import { after, before } from "node:test";
import { chromium } from "playwright-core";
import which from "which";
import { kitFolder, serve } from "./project.js";

function findBrowser() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const path = process.env.WEBMCP_BROWSER ?? names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!path) throw new Error("Install Chromium, or set WEBMCP_BROWSER to its path.");
  return path;
}

/** Runs Chromium and a site for the enclosing suite. Returns a function that opens the site for one test. */
export function useChromium({ folder = join(kitFolder, "test/support/page"), webMcp = true } = {}) {
  let browser, site;
  before(async () => {
    site = await serve(folder);
    browser = await chromium.launch({
      executablePath: findBrowser(),
      chromiumSandbox: process.getuid?.() !== 0,
      args: ["--disable-gpu", "--disable-quic", `--${webMcp ? "enable" : "disable"}-features=WebMCP`],
    });
  });
  after(() => Promise.all([browser?.close(), site?.close()]));

  return async (t) => {
    const page = await browser.newPage();
    t.after(() => page.close());
    await page.goto(site.url);
    return drive(page, await page.context().newCDPSession(page));
  };
}

async function drive(page, cdp) {
  await cdp.send("WebMCP.enable");
  const { frameTree } = await cdp.send("Page.getFrameTree");
  const library = await page.evaluateHandle(() => globalThis.library);
  const tools = () =>
    page.evaluate(async () =>
      (await document.modelContext.getTools()).map(({ name, title, description, inputSchema }) => ({ name, title, description, inputSchema })),
    );

  return {
    page,
    tools,
    run: (script) => page.evaluate(script, library),

    /** A form becomes a tool some time after its attributes are set. */
    async waitForTool(name) {
      for (;;) {
        const tool = (await tools()).find((tool) => tool.name === name);
        if (tool) return tool;
      }
    },

    /** Calls over CDP, as an agent does: the page's own `executeTool` hides error messages. */
    async invoke(toolName, input = {}, { signal } = {}) {
      const responses = on(cdp, "WebMCP.toolResponded");
      const started = cdp.send("WebMCP.invokeTool", { frameId: frameTree.frame.id, toolName, input });
      signal?.addEventListener("abort", async () => cdp.send("WebMCP.cancelInvocation", await started));
      const { invocationId } = await started;
      for await (const [response] of responses) {
        if (response.invocationId !== invocationId) continue;
        if (response.status === "Completed") return response.output;
        throw new Error(response.exception?.description ?? response.errorText ?? response.status);
      }
    },
  };
}
