import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { createProject, kitFolder } from "./support/project.js";

const project = createProject({ "usage.ts": readFileSync(join(kitFolder, "test/support/usage.ts")) });

function bundle(names) {
  const stdin = { contents: `export { ${names} } from "webmcp-kit";`, resolveDir: project };
  return buildSync({ stdin, bundle: true, minify: true, format: "esm", write: false }).outputFiles[0].text;
}

test("installs without bringing anything along", () => {
  const installed = readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith("."));
  assert.deepEqual(installed, ["webmcp-kit", "zod"]);
});

for (const [module, resolution] of [["nodenext", "nodenext"], ["esnext", "bundler"]]) {
  test(`type-checks in a strict project with ${resolution} resolution`, () => {
    const tsc = join(kitFolder, "node_modules/typescript/bin/tsc");
    const flags = `--noEmit --strict --exactOptionalPropertyTypes --target es2022 --module ${module} --moduleResolution ${resolution}`;
    const { status, stdout } = spawnSync(process.execPath, [tsc, ...flags.split(" "), "usage.ts"], { cwd: project, encoding: "utf8" });
    assert.equal(status, 0, stdout);
  });
}

test("a page ships under 3 KB gzipped, without the mock or the skill writer", (t) => {
  const code = bundle("supportsWebMcp, defineTool, registerTool, defineDeclarativeTool, respondToAgentSubmit, waitForToolsUntil");
  const { length } = gzipSync(code);
  t.diagnostic(`${length} bytes gzipped`);
  assert.ok(length < 3000);
  for (const marker of [/registeredTools/, /handlerBody/]) {
    assert.doesNotMatch(code, marker);
    assert.match(bundle("createWebMcpMock, toMcpwasmSkillSource"), marker);
  }
});
