// Lists the tools that the browser does not announce whole: a polyfill's, those that were there before us, and those
// whose schema it leaves out.

import { attempt, attributeOf, dataOf, navigator } from "./builtins.js";
import { send } from "./channel.js";
import { append, dictionary, each, filter, find, map, valuesOf } from "./collections.js";
import { describeForm } from "./fields.js";
import { toolForms, toolOf } from "./roots.js";
import { textOf } from "./values.js";

/**
 * @typedef {{context: Foreign, polyfilled: boolean}} Source
 * @type {Record<string, Source & {tool: Foreign}>}
 */
export let listed = dictionary();
/** @type {Source[]} */
const sources = [];
let busy = false;
let stale = false;

/**
 * @param {Foreign} context
 * @param {boolean} polyfilled
 */
export function keepListing(context, polyfilled) {
  if (!find(sources, (source) => source.context === context)) {
    append(sources, { context, polyfilled });
    attempt(() => context.addEventListener("toolchange", relist));
  }
  relist();
}

export async function relist() {
  stale = true;
  if (busy || sources.length === 0) return;
  busy = true;
  while (stale) {
    // Lets the page finish a run of registrations first.
    await undefined;
    stale = false;
    /** @type {typeof listed} */
    const found = dictionary();
    for (let at = 0; at < sources.length; at++) {
      each(await ownTools(sources[at].context), (tool) => {
        // A tool that is visible both ways counts as the browser's.
        attempt(() => found[tool.name]?.polyfilled === false || (found[tool.name] = { ...sources[at], tool }));
      });
    }
    listed = found;
    const forms = attempt(toolForms) ?? [];
    const tools = map(valuesOf(listed), ({ tool, polyfilled }) => describeTool(tool, polyfilled, forms));
    send("listed", { tools: filter(tools, (tool) => tool) });
  }
  busy = false;
}

/**
 * The older API for listing and running tools, which is all that polyfills of its time have.
 * @param {Foreign} context
 */
export const testingApiFor = (context) =>
  typeof context.getTools === "function" && typeof context.executeTool === "function"
    ? undefined
    : dataOf(navigator, "modelContextTesting");

/**
 * The tools of this frame alone.
 * @param {Foreign} context
 * @returns {Promise<Foreign[]>}
 */
export async function ownTools(context) {
  try {
    const tools = await (testingApiFor(context)?.listTools() ?? context.getTools());
    return filter(tools, (/** @type {Foreign} */ tool) => (tool.source ?? tool.window ?? window) === window);
  } catch {
    return [];
  }
}

/**
 * Reads each field by name, as newer browsers give objects that have only getters.
 * @param {Foreign} tool
 * @param {boolean} polyfilled
 * @param {HTMLFormElement[]} [forms]
 */
export const describeTool = (tool, polyfilled, forms) =>
  attempt(() => {
    const form = find(forms ?? toolForms(), (it) => toolOf(it) === tool.name);
    const annotations = dictionary();
    annotations.autosubmit = form !== undefined && attributeOf(form, "toolautosubmit") !== null;
    for (const hint in tool.annotations ?? {}) annotations[hint] = tool.annotations[hint] === true;
    /** @param {unknown} value */
    const text = (value) => (value == null ? null : textOf(value));
    return {
      name: text(tool.name),
      title: text(tool.title),
      description: text(tool.description),
      inputSchema: text(tool.inputSchema),
      outputSchema: text(tool.outputSchema),
      annotations,
      polyfilled,
      form: form && describeForm(form),
    };
  });
