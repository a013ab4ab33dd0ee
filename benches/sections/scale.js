// The same work on a log and on one ten times as long.
import assert from "node:assert/strict";
import { createReadStream, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { FILTERS, HARD_FILTERS, PAGE, firstPage, writeReport } from "../rig/history.js";
import { Inspector } from "../rig/inspector.js";
import { interleave, median, medianOf, time } from "../rig/measure.js";
import { memory, peakMemory } from "../rig/process.js";
import { scoped } from "../rig/scope.js";
import { count, duration, head, megabytes, ratio, row } from "../rig/table.js";
import { Desktop, ROWS } from "../rig/window.js";

/** "The same", with room for what an allocator happens to hold. */
const SAME_MEMORY = 1.15;

function compare(work, [small, large], atMost, unit = duration) {
  row(work, unit(small), unit(large), ...ratio(large, small, atMost));
}

export async function scale(_browser, { rounds, calls }) {
  const logs = [Math.floor(calls / 10), calls].map((calls) => ({ calls, inspector: new Inspector() }));
  head("Work", ...logs.map(({ calls }) => `${count(calls)} calls`), "Ratio", "Target");
  await transfer("Import", logs, timeImport);
  await scoped(() => queries(logs, 3 * rounds));
  await scoped(() => opening(logs, rounds));
  await transfer("Export", logs, timeExport);
  const forget = ({ inspector }, round) =>
    time(
      () => inspector.run("forget", `id:${round + 1}`),
      async () => assert.equal(await inspector.count(`id:1..${round + 2}`), 1),
    );
  compare("Forget one call", (await interleave(rounds, logs, forget)).map(median));
}

/** Does some work in a service of its own, to see its peak of memory. */
function inNewService({ inspector }, work) {
  return scoped(async () => {
    await inspector.run("stop");
    const { pid } = await inspector.connect();
    return { took: await work(), bytes: peakMemory(pid) };
  });
}

async function transfer(name, logs, measure) {
  const run = async (log) => {
    const path = join(log.inspector.folder, "report.jsonl");
    const result = await inNewService(log, () => measure(log, path));
    rmSync(path);
    return result;
  };
  const [small, large] = [await run(logs[0]), await run(logs[1])];
  compare(name, [small.took, large.took], 11);
  compare("Its peak of memory", [small.bytes, large.bytes], SAME_MEMORY, megabytes);
}

async function timeImport({ inspector, calls }, path) {
  await writeReport(path, calls);
  const check = async () => assert.equal(await inspector.count("is:imported"), calls);
  return time(() => inspector.run("import", path), check);
}

function timeExport({ inspector, calls }, path) {
  async function check() {
    let id = 0;
    for await (const line of createInterface(createReadStream(path))) assert(line.includes(`"ref${++id}"`), line);
    assert.equal(id, calls);
  }
  return time(() => inspector.run("export", "-o", path), check);
}

async function queries(logs, rounds) {
  const services = [];
  for (const { inspector, calls } of logs) {
    await inspector.run("stop");
    services.push({ calls, ...(await inspector.connect()) });
  }
  const medians = async (measure) => (await interleave(rounds, services, measure)).map(median);

  const figures = ({ send, calls }) => {
    const check = (tools) =>
      assert.equal(
        tools.reduce((total, tool) => total + tool.calls, 0),
        calls,
      );
    return time(() => send("Stats", {}), check);
  };
  compare("Figures of 40 tools", await medians(figures), 2);
  for (const filters of [FILTERS, HARD_FILTERS]) {
    for (const [filter, test] of filters) {
      const expected = new Map(services.map(({ calls }) => [calls, firstPage(calls, test)]));
      const page = ({ send, calls }) => {
        const check = (rows) =>
          assert.deepEqual(
            rows.map(({ id }) => id),
            expected.get(calls),
            filter,
          );
        return time(() => send("Rows", { filter, limit: PAGE }), check);
      };
      compare(filter ? `\`${filter}\`` : "First page", await medians(page), 2);
    }
    const peaks = services.map(({ pid }) => peakMemory(pid));
    compare("Peak of memory so far", peaks, SAME_MEMORY, megabytes);
  }
}

async function opening(logs, rounds) {
  const desktop = await Desktop.start();
  const results = await interleave(rounds, logs, ({ inspector, calls }) =>
    scoped(async () => {
      await inspector.run("stop");
      const window = await desktop.open(inspector);
      const took = await window.timeOpening(`sees("${ROWS}", "ref${calls}")`);
      return { took, bytes: memory(...window.processes(), await inspector.pid()) };
    }),
  );
  const middle = (name) => results.map((rounds) => medianOf(rounds, name));
  compare("Open the window, with no service running", middle("took"), 2);
  compare("Memory of window and service", middle("bytes"), SAME_MEMORY, megabytes);
}
