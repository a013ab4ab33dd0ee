// A suite of isolated cases, from a program's start to its end. Each contender starts a browser of its own.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Inspector } from "../rig/inspector.js";
import { interleave, median, repeat, time } from "../rig/measure.js";
import { run } from "../rig/process.js";
import { compare, headOfComparisons } from "../rig/table.js";

const CASES = 24;
const SCRIPT = fileURLToPath(new URL("../rig/playwright-suite.js", import.meta.url));

function testCase(number) {
  const fields = { field0: "a", field1: "b", field2: `case ${number}` };
  const expectedCall = [
    { functionName: "echo", arguments: { text: `case ${number}` }, result: { text: `case ${number}` } },
    { functionName: "catalog", arguments: {}, result: { items: [{ id: 100_000 }] } },
    { functionName: "wide", arguments: fields, result: fields },
  ];
  return { name: `Case ${number}`, expectedCall };
}

export async function suites(browser, { rounds }) {
  const inspector = new Inspector();
  const [file, url] = [join(inspector.folder, "evals.json"), browser.url({})];
  writeFileSync(file, JSON.stringify(await repeat(CASES, testCase)));
  const ours = (workers) => () => inspector.run("test", file, "--url", url, "--workers", workers, "--json");
  const playwright = () => run(process.execPath, [SCRIPT, file, url], inspector.env);

  const results = await interleave(rounds, [ours("1"), ours("2"), playwright], async (contender) => {
    await browser.rest();
    return time(contender, (report) => assert.equal(JSON.parse(report).passed, CASES));
  });
  const [alone, paired, figure] = results.map(median);
  const reference = { name: "Playwright script with two workers", figure, atMost: 0.5 };
  headOfComparisons();
  compare(`${CASES} isolated cases of three calls`, alone, reference);
  compare("The same with `--workers 2`", paired, reference);
}
