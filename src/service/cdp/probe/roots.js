// Finds the frame's tool forms, in the document and in the shadow roots that we know.

import { DOCUMENT, WeakRef, apply, attributeOf, document, rootOf } from "./builtins.js";
import { append, each, filter, flatMap, weakMap } from "./collections.js";

const { querySelectorAll } = DOCUMENT;

/** @type {{deref(): ShadowRoot | undefined}[]} */
let roots = [];
const knownRoots = weakMap();

/** @param {HTMLFormElement} form */
export const toolOf = (form) => attributeOf(form, "toolname");

/** @param {ShadowRoot} root */
export function addRoot(root) {
  if (!knownRoots.get(root)) append(roots, WeakRef ? new WeakRef(root) : { deref: () => root });
  knownRoots.set(root, true);
}

/** @returns {HTMLFormElement[]} */
export function toolForms() {
  roots = filter(roots, (root) => root.deref());
  const all = flatMap(roots, (root) => select(/** @type {ShadowRoot} */ (root.deref()), "form[toolname]"));
  return flatMap([select(document, "form[toolname]"), all], (forms) => forms);
}

/**
 * The shadow roots that a node is inside of, innermost first.
 * @param {Node} node
 */
export function rootsAround(node) {
  /** @type {ShadowRoot[]} */
  const around = [];
  for (let root = rootOf(node); root.nodeType === 11 && root.host; root = rootOf(root.host)) append(around, root);
  return around;
}

/**
 * @param {(root: ShadowRoot) => void} visit
 * @param {Document | ShadowRoot} within
 */
export function visitOpenRoots(visit, within = document) {
  each(select(within, "*"), ({ shadowRoot }) => {
    if (shadowRoot?.nodeType !== 11) return;
    visit(shadowRoot);
    visitOpenRoots(visit, shadowRoot);
  });
}

/**
 * @param {Document | ShadowRoot} within
 * @param {string} selector
 * @returns {ArrayLike<Foreign>}
 */
const select = (within, selector) =>
  within === document ? apply(querySelectorAll, document, [selector]) : within.querySelectorAll(selector);
