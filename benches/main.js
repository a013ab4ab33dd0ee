// Runs the sections that are named, or all, and prints a Markdown table for each. `scripts/bench` starts it.
import { cpus, loadavg, totalmem } from "node:os";
import { parseArgs } from "node:util";
import { Browser } from "./rig/browser.js";
import { scoped } from "./rig/scope.js";
import { baseline } from "./sections/baseline.js";
import { burst } from "./sections/burst.js";
import { cli, mcp, start } from "./sections/calls.js";
import { evals } from "./sections/evals.js";
import { features } from "./sections/features.js";
import { scale } from "./sections/scale.js";
import { suites } from "./sections/suites.js";
import { tabs } from "./sections/tabs.js";
import { window } from "./sections/window.js";

const SECTIONS = { mcp, start, cli, burst, tabs, suites, evals, features, window, scale, baseline };

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: "string", default: "5" },
    calls: { type: "string", default: "1000000" },
    against: { type: "string" },
  },
});
const settings = { rounds: Number(values.rounds), calls: Number(values.calls), against: values.against };
if (!positionals.every((name) => Object.hasOwn(SECTIONS, name)) || !(settings.rounds >= 1 && settings.calls >= 1e4)) {
  const options = "[--rounds 1...] [--calls 10000...] [--against WEBMCP]";
  console.error(`Usage: scripts/bench ${options} [${Object.keys(SECTIONS).join(" | ")}]...`);
  process.exit(2);
}

await scoped(async () => {
  const browser = await Browser.start();
  const machine = `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`${machine}, load ${loadavg()[0]}; ${browser.version}; Node ${process.version}`);
  for (const name of positionals.length > 0 ? positionals : Object.keys(SECTIONS)) {
    console.log(`\n## ${name}`);
    await scoped(() => SECTIONS[name](browser, settings));
  }
});
