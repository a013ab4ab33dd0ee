// Ends what a measurement started, even if it fails or is interrupted.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const cleanups = [];

/** Runs `cleanup` when the innermost scope ends. */
export const defer = (cleanup) => void cleanups.push(cleanup);

export async function scoped(work) {
  const depth = cleanups.length;
  try {
    return await work();
  } finally {
    await unwind(depth);
  }
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "webmcp-bench-"));
  defer(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

async function unwind(depth) {
  while (cleanups.length > depth) await Promise.resolve().then(cleanups.pop()).catch(console.error);
}

function abandon(reason) {
  console.error(reason);
  unwind(0).then(() => process.exit(1));
}

for (const event of ["SIGINT", "SIGTERM", "uncaughtException"]) process.once(event, abandon);
