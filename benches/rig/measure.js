import { setTimeout as sleep } from "node:timers/promises";

export function percentile(samples, share) {
  return samples.toSorted((a, b) => a - b)[Math.min(Math.floor(samples.length * share), samples.length - 1)];
}

export const median = (samples) => percentile(samples, 0.5);

/** The median of one field of some results. */
export const medianOf = (results, name) => median(results.map((result) => result[name]));

/** The milliseconds that `work` takes. Its result is checked once the clock has stopped. */
export async function time(work, check) {
  const began = performance.now();
  const result = await work();
  const took = performance.now() - began;
  await check(result);
  return took;
}

export async function repeat(times, work) {
  const results = [];
  for (let turn = 0; turn < times; turn++) results.push(await work(turn));
  return results;
}

/** Each contender's results, from rounds in which they take turns to go first, so that noise hits them alike. */
export async function interleave(rounds, contenders, measure) {
  const results = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < contenders.length; turn++) {
      const index = (round + turn) % contenders.length;
      results[index].push(await measure(contenders[index], round));
    }
  }
  return results;
}

export async function until(what, look) {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(10)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${what}`);
}
