// Results as Markdown, a row as soon as it is known.
import { medianOf } from "./measure.js";

const digits = (number) => number.toLocaleString("en", { maximumSignificantDigits: 3 });

export const count = (number) => number.toLocaleString("en");
export const duration = (ms) => (ms < 1000 ? `${digits(ms)} ms` : `${digits(ms / 1000)} s`);
export const megabytes = (bytes) => `${digits(bytes / 1e6)} MB`;

export const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

export function head(...columns) {
  console.log();
  row(...columns);
  console.log(`|${"---|".repeat(columns.length)}`);
}

export const verdict = (target, isMet) => `${target}: ${isMet ? "met" : "**missed**"}`;

/** The cells for a ratio and for its target, if it has one. */
export function ratio(figure, reference, atMost) {
  const share = figure / reference;
  return [`${digits(share)}×`, atMost ? verdict(`≤ ${atMost}×`, share <= atMost) : ""];
}

export const headOfComparisons = () => head("Work", "Ours", "Reference", "Ratio", "Target");

export function compare(work, ours, { name, figure, atMost, unit = duration }) {
  row(work, unit(ours), `${name} ${unit(figure)}`, ...ratio(ours, figure, atMost));
}

/** Where the time goes: for each contender, the median of its rounds' `cpu`, divided among `parts` equal parts. */
export function cpuTable(title, contenders, parts = 1) {
  const columns = [...new Set(Object.values(contenders).flatMap(([{ cpu }]) => Object.keys(cpu)))];
  head(title, ...columns);
  for (const [name, rounds] of Object.entries(contenders)) {
    const used = rounds.map(({ cpu }) => cpu);
    row(name, ...columns.map((column) => (column in used[0] ? duration(medianOf(used, column) / parts) : "")));
  }
}
