import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Cdp } from "./cdp.js";
import { repeat, until } from "./measure.js";
import { family, launch, watchCpu } from "./process.js";
import { defer, temporaryFolder } from "./scope.js";

const FLAGS = `--headless --disable-gpu --no-first-run --disable-sync --disable-background-networking
  --disable-component-update --enable-features=WebMCP --remote-debugging-port=0`.split(/\s+/);

/** The one browser that every contender connects to, by the same WebSocket, and the site of its pages. */
export class Browser {
  #cdp;
  #pid;

  static async start() {
    const [browser, profile] = [new Browser(), temporaryFolder()];
    const sandbox = process.getuid() === 0 ? ["--no-sandbox"] : [];
    const args = [...FLAGS, ...sandbox, `--user-data-dir=${profile}`, "about:blank"];
    browser.#pid = launch(process.env.WEBMCP_BROWSER, args).pid;
    const activePort = () => readFile(join(profile, "DevToolsActivePort"), "utf8").catch(() => "");
    const [port, path] = (await until("the browser's port", activePort)).split("\n");
    browser.address = `ws://127.0.0.1:${port}${path}`;
    browser.#cdp = await Cdp.connect(browser.address);
    browser.version = (await browser.#cdp.send("Browser.getVersion")).product;
    browser.origin = await serve(await readFile(new URL("page.html", import.meta.url)));
    return browser;
  }

  processes() {
    return family(this.#pid);
  }

  url(size) {
    return `${this.origin}/?${new URLSearchParams(size)}`;
  }

  /** Puts new tabs in place of all the old ones, so that nothing of the last contender is left. Returns the first. */
  async show(size = {}, tabs = 1) {
    const old = await this.#cdp.pages();
    const [first] = await repeat(tabs, async () => {
      const { targetId } = await this.#cdp.send("Target.createTarget", { url: this.url(size) });
      await until("the page", () => this.evaluate(targetId, "'burst' in window").catch(() => false));
      return targetId;
    });
    for (const targetId of old) await this.#cdp.send("Target.closeTarget", { targetId });
    await until("the old tabs to close", async () => (await this.#cdp.pages()).length === tabs);
    await this.rest();
    return first;
  }

  /** Waits until the work of opening and closing tabs is over, or gives up on a browser that is never quiet. */
  async rest() {
    for (let tries = 0; tries < 50; tries++) {
      const used = watchCpu(...this.processes());
      await sleep(200);
      if (used().ms < 20) return;
    }
  }

  async evaluate(page, expression) {
    const sessionId = await this.#cdp.attach(page);
    try {
      const params = { expression, awaitPromise: true, returnByValue: true };
      const { result, exceptionDetails } = await this.#cdp.send("Runtime.evaluate", params, sessionId);
      assert(!exceptionDetails, result.description);
      return result.value;
    } finally {
      await this.#cdp.send("Target.detachFromTarget", { sessionId });
    }
  }
}

async function serve(page) {
  const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(page));
  await once(server.listen(0, "127.0.0.1"), "listening");
  defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
