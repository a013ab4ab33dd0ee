// What a page's author would write in place of `webmcp test`: node playwright-suite.js FILE URL
// It uses the library alone, as Playwright's test runner would add a process for each worker.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";

const [file, url] = process.argv.slice(2);
const waiting = JSON.parse(readFileSync(file, "utf8"));
const options = { executablePath: process.env.WEBMCP_BROWSER, args: ["--enable-features=WebMCP"] };
const browser = await chromium.launch(options);
let passed = 0;

/** Runs in the page. */
async function call({ functionName, arguments: input }) {
  const { modelContext } = document;
  for (;;) {
    const changed = new Promise((resolve) => modelContext.addEventListener("toolchange", resolve, { once: true }));
    const tool = (await modelContext.getTools()).find(({ name }) => name === functionName);
    if (tool) return JSON.parse(await modelContext.executeTool(tool, input));
    await changed;
  }
}

function assertSubset(actual, expected) {
  if (typeof expected !== "object") return assert.equal(actual, expected);
  for (const [key, value] of Object.entries(expected)) assertSubset(actual[key], value);
}

async function work() {
  while (waiting.length > 0) {
    const { expectedCall } = waiting.shift();
    const context = await browser.newContext();
    const page = await context.newPage();
    await page.goto(url);
    for (const step of expectedCall) assertSubset(await page.evaluate(call, step), step.result);
    await context.close();
    passed++;
  }
}

await Promise.all([work(), work()]);
await browser.close();
console.log(JSON.stringify({ passed }));
