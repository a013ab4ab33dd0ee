import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { describe, test } from "node:test";
import { useChromium } from "./support/chromium.js";
import { createProject, guideFiles } from "./support/project.js";

describe("the code in docs/kit.md", () => {
  const folder = createProject(guideFiles());
  const open = useChromium({ folder });

  test("passes its own tests", () => {
    // Node's runner runs nothing when it sees that it is inside another.
    const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
    const report = execFileSync(process.execPath, ["--test", "--test-reporter=tap"], { cwd: folder, env, encoding: "utf8" });
    assert.match(report, /^# pass 2$/m);
  });

  test("serves an agent", async (t) => {
    const { invoke, waitForTool } = await open(t);
    const { inputSchema } = await waitForTool("book_table");
    assert.equal(inputSchema.properties.seating.description, "Where it would like to sit.");
    assert.deepEqual(await invoke("split_bill", { total: 80, guests: 4 }), { each: 22 });
    const booking = { time: "19:30", seating: "terrace" };
    assert.deepEqual(await invoke("book_table", booking), booking);
  });

  test("serves a person", async (t) => {
    const { page } = await open(t);
    await page.fill("[name=time]", "20:00");
    await page.click("button");
    assert.equal(await page.textContent("output"), "Booked for 20:00.");
  });
});
