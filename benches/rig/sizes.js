import { median } from "./measure.js";
import { scoped } from "./scope.js";
import { duration, head, row } from "./table.js";

/** What `page.html` offers: tools, fields in the schema of `wide`, and items of 100 bytes in the result of `catalog`. */
const SIZES = [
  { tools: 3, fields: 3, items: 1 },
  { tools: 500, fields: 200, items: 10_000 },
];

/** Prints the medians of the times that `measure` notes for a small page and for a large one. */
export async function compareSizes(measure) {
  const features = new Map();
  for (const [index, size] of SIZES.entries()) {
    const note = (feature, ms) => {
      if (!features.has(feature)) features.set(feature, [[], []]);
      features.get(feature)[index].push(ms);
    };
    await scoped(() => measure(size, note));
  }
  head("Feature", "Small page", "Large page");
  for (const [feature, times] of features) row(feature, ...times.map(median).map(duration));
}
