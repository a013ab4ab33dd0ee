// Posts some bodies, a few at once, and reads each answer to its end: node bare-client.js FILE URL WORKERS
import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";

const [file, url, workers] = process.argv.slice(2);
const bodies = JSON.parse(readFileSync(file, "utf8")).values();
const options = { method: "POST", headers: { "content-type": "application/json" }, agent: new Agent({ keepAlive: true }) };

function post(body) {
  return new Promise((resolve, reject) => {
    request(url, options, (response) => response.on("end", resolve).resume())
      .on("error", reject)
      .end(body);
  });
}

async function work() {
  for (const body of bodies) await post(body);
}

const began = performance.now();
await Promise.all(Array.from({ length: Number(workers) }, work));
console.log(performance.now() - began);
