// A dev server as many are: the command's own process only starts another, which listens.
import { fork } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";

const [port, manner] = process.argv.slice(2);
if (!process.send) {
  appendFileSync("starts.log", "started\n");
  fork(process.argv[1], [port, manner]).on("exit", (code) => process.exit(code));
  process.stdin.on("end", () => process.exit(1)).resume();
} else {
  if (manner === "stubborn") process.on("SIGTERM", () => {});
  let requests = 0;
  const server = createServer((request, response) => {
    appendFileSync("requests.log", `${request.url}\n`);
    if (manner === "starting" && requests++ < 3) return response.writeHead(503).end();
    if (request.url === "/hang") return;
    response.setHeader("content-type", "text/html").end(readFileSync("index.html"));
  });
  server.listen(Number(port), "127.0.0.1");
}
