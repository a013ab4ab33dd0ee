// Lists the tools that the browser does not announce: a polyfill's, and those that were there before us.

import { send } from "./channel.js";
import { findForm } from "./forms.js";

/**
 * @typedef {{context: Foreign, tool: Foreign, polyfilled: boolean}} Listed
 * @type {Map<string, Listed>}
 */
export const listed = new Map();
/**
 * Each `modelContext` to ask, and whether it is a polyfill.
 * @type {Map<Foreign, boolean>}
 */
const contexts = new Map();
let busy = false;
let stale = false;

export const isListing = () => contexts.size > 0;

/**
 * @param {Foreign} context
 * @param {boolean} polyfilled
 */
export function keepListing(context, polyfilled) {
  if (contexts.has(context)) return;
  contexts.set(context, polyfilled);
  context.addEventListener?.("toolchange", relist);
  relist();
}

export async function relist() {
  stale = true;
  if (busy || !isListing()) return;
  busy = true;
  while (stale) {
    // Lets the page finish a run of registrations first.
    await undefined;
    stale = false;
    const found = (await Promise.all([...contexts].map(ownTools))).flat();
    listed.clear();
    // A tool that is visible both ways counts as the browser's.
    for (const entry of found)
      if (listed.get(entry.tool.name)?.polyfilled !== false) listed.set(entry.tool.name, entry);
    send("listed", { tools: [...listed.values()].map(({ tool, polyfilled }) => describeTool(tool, polyfilled)) });
  }
  busy = false;
}

/**
 * @param {[Foreign, boolean]} source
 * @returns {Promise<Listed[]>}
 */
async function ownTools([context, polyfilled]) {
  try {
    /** @type {Foreign[]} */
    const tools = [...(await context.getTools())];
    return tools
      .filter((tool) => (tool.source ?? tool.window ?? window) === window)
      .map((tool) => ({ context, tool, polyfilled }));
  } catch {
    return [];
  }
}

/**
 * Reads each field by name, as newer browsers give objects that have only getters.
 * @param {Foreign} tool
 * @param {boolean} polyfilled
 */
export function describeTool(tool, polyfilled) {
  const { name, title, description, inputSchema, outputSchema } = tool;
  const form = findForm(name);
  /** @type {Record<string, boolean>} */
  const annotations = { autosubmit: Boolean(form && Element.prototype.hasAttribute.call(form, "toolautosubmit")) };
  for (const hint in tool.annotations ?? {}) annotations[hint] = tool.annotations[hint] === true;
  return { name, title, description, inputSchema, outputSchema, annotations, polyfilled, form: Boolean(form) };
}
