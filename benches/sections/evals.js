// An eval on a tools file, with a model that answers at once, beside a client that only makes the same requests.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { Inspector } from "../rig/inspector.js";
import { interleave, median, repeat, time } from "../rig/measure.js";
import { run } from "../rig/process.js";
import { defer } from "../rig/scope.js";
import { compare, headOfComparisons } from "../rig/table.js";

const [CASES, RUNS, WORKERS] = [20, 10, "4"];
const CLIENT = fileURLToPath(new URL("../rig/bare-client.js", import.meta.url));

function tool(number) {
  const query = { type: "string", description: "The words to look for, as the shopper gave them." };
  const description = `Searches department ${number} of the shop, and returns the name and price of each match.`;
  return { name: `search_${number}`, description, inputSchema: { type: "object", properties: { query } } };
}

function testCase(number) {
  const expectedCall = [{ functionName: "search_0", arguments: { query: `item ${number}` } }];
  return { messages: [{ role: "user", type: "message", content: `item ${number}` }], expectedCall };
}

/** OpenAI's stream: a call for a prompt, and a word for its result. */
function answer({ role, content }) {
  const call = { name: "search_0", arguments: JSON.stringify({ query: content }) };
  const [delta, reason] =
    role === "user"
      ? [{ tool_calls: [{ index: 0, id: "call_1", type: "function", function: call }] }, "tool_calls"]
      : [{ content: "Done." }, "stop"];
  const events = [
    { choices: [{ index: 0, delta, finish_reason: null }] },
    { choices: [{ index: 0, delta: {}, finish_reason: reason }] },
    { choices: [], usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 } },
  ];
  return [...events.map((event) => JSON.stringify(event)), "[DONE]"].map((data) => `data: ${data}\n\n`).join("");
}

async function startModel() {
  const bodies = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    bodies.push(body);
    response.setHeader("content-type", "text/event-stream").end(answer(JSON.parse(body).messages.at(-1)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  defer(() => server.close());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, takeBodies: () => bodies.splice(0) };
}

export async function evals(browser, { rounds }) {
  const [inspector, model] = [new Inspector(), await startModel()];
  function save(name, value) {
    writeFileSync(join(inspector.folder, name), JSON.stringify(value));
    return join(inspector.folder, name);
  }
  const checkRequests = () => assert.equal(model.takeBodies().length, 2 * CASES * RUNS);

  headOfComparisons();
  for (const tools of [10, 100]) {
    const files = [save("evals.json", await repeat(CASES, testCase)), "--tools", save("tools.json", await repeat(tools, tool))];
    const options = ["--model", "openai:instant", "--base-url", model.url, "--runs", `${RUNS}`, "--workers", WORKERS];
    // It exits with 0 only if every run passes.
    const ours = () => inspector.run("eval", ...files, ...options);
    await ours();
    const bodies = save("bodies.json", model.takeBodies());
    const withoutStart = [];
    async function bare() {
      const took = await run(process.execPath, [CLIENT, bodies, `${model.url}/chat/completions`, WORKERS], inspector.env);
      withoutStart.push(Number(took));
    }

    const results = await interleave(rounds, [ours, bare], async (contender) => {
      await browser.rest();
      return time(contender, checkRequests);
    });
    const [own, figure] = results.map(median);
    const work = `${CASES * RUNS} runs on a file of ${tools} tools`;
    compare(work, own, { name: "bare HTTP client", figure, atMost: 1.5 });
    compare(work, own, { name: "the same without its start", figure: median(withoutStart) });
  }
}
