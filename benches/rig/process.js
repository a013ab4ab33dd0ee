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

const read = (path) => readFileSync(`/proc/${path}`, "utf8");
const field = (path, name) => Number(read(path).match(new RegExp(`^${name}:\\s+(\\d+)`, "m"))?.[1] ?? 0);
const threads = (pid) => readdirSync(`/proc/${pid}/task`).map((thread) => `${pid}/task/${thread}`);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function descendants(pid) {
  const children = threads(pid).flatMap((thread) => read(`${thread}/children`).match(/\d+/g) ?? []);
  return children.flatMap((child) => [Number(child), ...descendants(child)]);
}

/** The proportional set size of these processes and all that they have started, in bytes. */
export function memory(...pids) {
  const all = new Set(pids.flatMap((pid) => [pid, ...descendants(pid)]));
  return 1024 * sum([...all].map((pid) => field(`${pid}/smaps_rollup`, "Pss")));
}

export const peakMemory = (pid) => 1024 * field(`${pid}/status`, "VmHWM");

/** For each thread of these processes, its milliseconds on a CPU and how often it was put on one. */
export function activity(...pids) {
  const figures = (thread) => read(`${thread}/schedstat`).split(" ").map(Number);
  const entry = ([nanoseconds, , wakeUps]) => ({ ms: nanoseconds / 1e6, wakeUps });
  return new Map(pids.flatMap(threads).map((thread) => [thread, entry(figures(thread))]));
}

export function activitySince(before, ...pids) {
  const added = (name) => sum([...activity(...pids)].map(([id, now]) => now[name] - (before.get(id)?.[name] ?? 0)));
  return { ms: added("ms"), wakeUps: added("wakeUps") };
}
