// Programs, and what they use.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { defer } from "./scope.js";

/** What a program prints. It fails unless the program succeeds. */
export async function run(program, args, env) {
  return (await promisify(execFile)(program, args, { env, maxBuffer: Infinity })).stdout;
}

/** Starts a program that ends with the scope, as does whatever it starts. */
export function launch(program, args, env) {
  const child = spawn(program, args, { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
  const exit = once(child, "exit");
  defer(() => (process.kill(-child.pid), exit));
  return child;
}

export const firstLine = async (child) => (await once(createInterface(child.stdout), "line"))[0];

/** A thread or process may end at any moment. */
function unlessGone(look, nothing) {
  try {
    return look();
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ESRCH") return nothing;
    throw error;
  }
}

const read = (path) => unlessGone(() => readFileSync(`/proc/${path}`, "utf8"), "");
const field = (path, name) => Number(read(path).match(new RegExp(`^${name}:\\s+(\\d+)`, "m"))?.[1] ?? 0);
const threads = (pid) => unlessGone(() => readdirSync(`/proc/${pid}/task`), []).map((id) => `${pid}/task/${id}`);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** A process and all that it has started. */
export function family(pid) {
  const children = threads(pid).flatMap((thread) => read(`${thread}/children`).match(/\d+/g) ?? []);
  return [pid, ...children.map(Number).flatMap(family)];
}

/** The proportional set size of these processes' families, in bytes. */
export function memory(...pids) {
  return 1024 * sum([...new Set(pids.flatMap(family))].map((pid) => field(`${pid}/smaps_rollup`, "Pss")));
}

export const peakMemory = (pid) => 1024 * field(`${pid}/status`, "VmHWM");

/** Returns a function that tells how long these processes have been on a CPU since, and how often they were put on one. */
export function watchCpu(...pids) {
  const look = () => pids.flatMap(threads).map((thread) => [thread, read(`${thread}/schedstat`).split(" ")]);
  const before = new Map(look());
  return () => {
    const now = look().filter(([, figures]) => figures.length === 3);
    const added = (column) => sum(now.map(([id, figures]) => figures[column] - (before.get(id)?.[column] ?? 0)));
    return { ms: added(0) / 1e6, wakeUps: added(2) };
  };
}

/** Does some work, and adds to its result the milliseconds of CPU that each named group of processes used for it. */
export async function withCpu(groups, work) {
  const watches = Object.entries(groups).map(([name, pids]) => [name, watchCpu(...pids)]);
  const result = await work();
  return { ...result, cpu: Object.fromEntries(watches.map(([name, used]) => [name, used().ms])) };
}
