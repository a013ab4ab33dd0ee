// What the doctor needs to know of a frame, and CDP does not say.

import { FORM, Promise, attempt, attributeOf, dataOf, document, inherits, keys, listenFirst, performance } from "./builtins.js";
import { send } from "./channel.js";
import { filter, find, flatMap, includes, map } from "./collections.js";
import { hasCurrentPolyfill, listNative, native, polyfills } from "./contexts.js";
import { fieldsOf, isCheckable } from "./fields.js";
import { relist } from "./listing.js";
import { addRoot, toolForms, toolOf, visitOpenRoots } from "./roots.js";

/**
 * Says what this frame can do, and lists its tools if they may have come before us.
 * @param {{late: boolean, closed: boolean}} state
 */
export function greet({ late, closed }) {
  const policy = document.featurePolicy;
  const allowed = attempt(() => !includes(policy?.features() ?? [], "tools") || policy?.allowsFeature("tools")) ?? true;
  const polyfill = polyfills.length > 0;
  const listsNative = late && allowed && native !== undefined && !awaitsFirstDocument();
  send("hello", {
    native: native !== undefined,
    polyfill,
    oldPolyfill: polyfill && !hasCurrentPolyfill,
    secure: window.isSecureContext !== false,
    hidden: isHidden(),
    listing: polyfill || listsNative,
    allowed,
    late,
    closed,
  });
  if (listsNative) listNative();
  relist();
}

/** Touching `modelContext` in the blank document of a frame that is loading crashes Chromium 150 once it has loaded. */
function awaitsFirstDocument() {
  const frame = document.URL === "about:blank" && attempt(() => window.frameElement);
  if (!frame) return false;
  return attributeOf(frame, "srcdoc") !== null || !/^(about:|javascript:|$)/.test(attributeOf(frame, "src") ?? "");
}

export const isHidden = () => document.visibilityState === "hidden";

/** Reports what costs too much to follow all the time. */
export async function survey() {
  attempt(() => visitOpenRoots(addRoot));
  const navigation = attempt(() => /** @type {Foreign} */ (performance.getEntriesByType("navigation")[0]));
  // Only the browser's own error pages have this scheme.
  const isErrorPage = document.URL === "chrome-error://chromewebdata/";
  // A script of that page's sets the code.
  if (isErrorPage && document.readyState === "loading") await new Promise((go) => listenFirst(window, "DOMContentLoaded", go));
  send("survey", {
    status: navigation?.responseStatus || undefined,
    netError: isErrorPage ? /** @type {Foreign} */ (window).loadTimeDataRaw?.errorCode : undefined,
    formNames: map(attempt(toolForms) ?? [], (form) => (attributeOf(form, "tooldescription") ? toolOf(form) : null)),
    controlledFields: attempt(() => flatMap(toolForms(), controlledFields)),
    needsOriginKeying: window.originAgentCluster === false && document.URL !== "about:blank" && (await refusesTools()),
  });
}

/**
 * The checkboxes and radio buttons whose state React holds. It learns of their changes from `click`, which the
 * browser's fill does not send.
 * @param {HTMLFormElement} form
 */
function controlledFields(form) {
  const controlled = filter(fieldsOf(form), (field) => {
    const key = field.name && isCheckable(field) && find(keys(field), (name) => /^__reactProps\$/.test(name));
    const props = key && dataOf(field, key);
    return props && dataOf(props, "checked") != null && dataOf(props, "onChange") && !field.disabled;
  });
  return map(controlled, ({ name }) => [toolOf(form), name]);
}

/** Some versions of the browser refuse a page that is not origin-keyed, and some do not. */
async function refusesTools() {
  try {
    await native?.().getTools();
    return false;
  } catch (error) {
    return /** @type {Foreign} */ (error)?.name === "SecurityError";
  }
}

/**
 * Describes the form or field of one of the browser's issues.
 * @param {Foreign} node
 * @param {string} issue
 */
export function reportIssue(node, issue) {
  const form = inherits(FORM, node) ? node : node.form;
  /** @param {string} name */
  const attribute = (name) => (form ? attributeOf(form, name) : null);
  // A script sets a form's attributes one at a time, and the browser complains in between.
  if (/^MissingTool/.test(issue) && attribute("toolname") && attribute("tooldescription")) return;
  const field = node === form ? null : node.name || node.cloneNode().outerHTML;
  const grouped = form && isCheckable(node) && filter(fieldsOf(form), ({ name }) => name === field).length > 1;
  send("formIssue", { issue, grouped: !!grouped, tool: attribute("toolname"), form: attribute("id") ?? attribute("action"), field });
}

/**
 * A script that cannot be fetched throws nothing, and CDP tells of it only while requests are being watched.
 * @param {Foreign} event
 */
export function reportFailedScript({ target }) {
  if (target?.localName === "script") send("scriptFailed", { url: `${target.src || document.URL}` });
}
