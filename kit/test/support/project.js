import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { context } from "esbuild";

export const kitFolder = fileURLToPath(new URL("../..", import.meta.url));

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "webmcp-kit-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A new project with the given files, into which the packed kit is installed. */
export function createProject(files) {
  const folder = temporaryFolder();
  const npm = (...args) =>
    execFileSync("npm", [...args, "--offline", "--ignore-scripts", "--no-audit", "--no-update-notifier", "--silent"], {
      cwd: folder,
      encoding: "utf8",
    });
  for (const [name, text] of Object.entries({ "package.json": '{"type": "module"}', ...files })) {
    writeFileSync(join(folder, name), text);
  }
  npm("install", `./${npm("pack", kitFolder).trim()}`);
  symlinkSync(join(kitFolder, "node_modules/zod"), join(folder, "node_modules/zod"), "junction");
  return folder;
}

/** The guide's files: each code block that follows a line with only its name. */
export function guideFiles() {
  const guide = readFileSync(join(kitFolder, "../docs/kit.md"), "utf8");
  const blocks = guide.matchAll(/^`([\w.]+)`:\n\n```\w+\n(.*?)^```/gms);
  return Object.fromEntries([...blocks].map(([, name, code]) => [name, code]));
}

/** Serves a folder on loopback, with its `main.js` bundled as `bundle.js`. */
export async function serve(folder) {
  const server = await context({ absWorkingDir: folder, entryPoints: ["main.js"], bundle: true, outfile: "bundle.js", write: false });
  const { port } = await server.serve({ servedir: folder, host: "127.0.0.1", port: 0 });
  return { url: `http://127.0.0.1:${port}/`, close: () => server.dispose() };
}
