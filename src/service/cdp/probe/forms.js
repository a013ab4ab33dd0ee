// Listens ahead of the page, in the document and in each shadow root, for the events of a gated form's fill.

import { apply, defineProperty, getOwnPropertyDescriptor, intercept, send } from "./channel.js";
import { forgetFields, isCheckable, isField, remember, watchFields } from "./fields.js";
import { afterThisTask, beginFill, endAsCall, fill, heldForms, isBeingCalled, ownEvents } from "./fill.js";
import { stopSubmission, submitsItself, toolOf } from "./fill.js";
import { isAnyClosed, isClosed } from "./gate.js";

const EVENTS = ["click", "input", "change", "invalid", "submit", "reset", "blur", "focus", "focusin", "focusout"];

/** @type {Set<WeakRef<ShadowRoot>>} */
const roots = new Set();
const rooted = new WeakSet();
/** @type {(() => EventTarget) | undefined} */
let modelContext;
let armed = false;
/**
 * The field that is being clicked, whose `input` event is therefore not an agent's.
 * @type {Field | undefined}
 */
let clicked;

/** @param {() => EventTarget} native */
export function guardForms(native) {
  modelContext = native;
  listen(window);
  // Its listeners run in the order that they were added, so ours is added when the page first reaches for it.
  const get = getOwnPropertyDescriptor(Document.prototype, "modelContext")?.get;
  /** @type {Parameters<typeof intercept>[2]} */
  const getAndListen = (original, self, args) => {
    const context = apply(original, self, args);
    if (self === document) context?.addEventListener("toolactivated", onActivated, true);
    return context;
  };
  if (get) defineProperty(Document.prototype, "modelContext", { get: new Proxy(get, { apply: getAndListen }) });
}

/** Begins the work that only a frame under a rule needs. */
export function armForms() {
  if (!modelContext || !isAnyClosed()) return;
  if (!armed) {
    intercept(Element.prototype, "attachShadow", (attachShadow, self, args) =>
      addRoot(apply(attachShadow, self, args)),
    );
  }
  armed = true;
  findOpenRoots(document);
  if (!fill) watchFields(toolForms());
}

/**
 * Reaches a form that the browser has announced, which may be in a closed shadow root.
 * @param {HTMLFormElement} form
 */
export function adoptForm(form) {
  const root = Node.prototype.getRootNode.call(form);
  if (root instanceof ShadowRoot) addRoot(root);
  // `document.open()` removes listeners.
  listen(window);
  listenForActivation();
  if (isAnyClosed() && !fill) watchFields([form]);
  send("form", { name: toolOf(form), title: Element.prototype.getAttribute.call(form, "tooltitle") });
}

/** @param {string} tool */
export const findForm = (tool) => toolForms().find((form) => toolOf(form) === tool);

function toolForms() {
  for (const root of roots) if (!root.deref()) roots.delete(root);
  const all = [document, ...[...roots].map((root) => root.deref())];
  return /** @type {HTMLFormElement[]} */ (
    all.flatMap((root) => [...(root?.querySelectorAll("form[toolname]") ?? [])])
  );
}

/** @param {Document | ShadowRoot} within */
function findOpenRoots(within) {
  for (const { shadowRoot } of within.querySelectorAll("*")) {
    if (shadowRoot instanceof ShadowRoot) findOpenRoots(addRoot(shadowRoot));
  }
}

/** @param {ShadowRoot} root */
function addRoot(root) {
  if (!rooted.has(root)) roots.add(new WeakRef(root));
  rooted.add(root);
  listen(root);
  return root;
}

/** @param {EventTarget} target */
function listen(target) {
  for (const type of EVENTS) target.addEventListener(type, onEvent, true);
}

function listenForActivation() {
  for (const target of [window, modelContext?.()]) target?.addEventListener("toolactivated", onActivated, true);
}

/**
 * @param {unknown} form
 * @returns {form is HTMLFormElement}
 */
function isGated(form) {
  const tool = form instanceof HTMLFormElement ? toolOf(form) : null;
  return tool !== null && isClosed(tool);
}

/** @param {Event} event */
function onEvent(event) {
  if (ownEvents === "hide") {
    if (event instanceof SubmitEvent) stopSubmission(event);
    return event.stopImmediatePropagation();
  }
  if (!isAnyClosed() || ownEvents === "pass" || !event.isTrusted) return;
  const [target] = event.composedPath();
  if (event instanceof SubmitEvent) return onSubmit(event, /** @type {HTMLFormElement} */ (target));
  if (event.type === "reset") return forgetFields(/** @type {HTMLFormElement} */ (target));
  if (event.type === "click") return onClick(target);

  const field = isField(target) ? target : undefined;
  if (event.type === "input") {
    if (!field) return;
    if (event instanceof InputEvent || field === clicked || !isGated(field.form)) return remember(field);
    const root = field.getRootNode();
    if (root instanceof ShadowRoot) addRoot(root);
    begin(field.form, field);
  } else if (!fill) {
    // A call that changes no field shows first in validation, or in the focus moving to the form's button.
    const cause = event instanceof FocusEvent && /blur|out/.test(event.type) ? event.relatedTarget : target;
    const { form, type } = /** @type {HTMLButtonElement} */ (cause ?? {});
    const isSign = event.type === "invalid" || (event instanceof FocusEvent && type === "submit");
    if (!isSign || !isGated(form) || !isBeingCalled(form)) return;
    begin(form);
  }
  if (event.type === "invalid") event.preventDefault();
  keep(target, event);
}

/** @param {EventTarget} target */
function onClick(target) {
  if (!isField(target) || !isCheckable(target)) return;
  clicked = target;
  afterThisTask(() => (clicked = undefined));
}

/**
 * @param {SubmitEvent} event
 * @param {HTMLFormElement} form
 */
function onSubmit(event, form) {
  const mayBeCall = isGated(form) && submitsItself(form);
  if (event.agentInvoked && (mayBeCall || heldForms.has(form))) begin(form).submission = stopSubmission(event);
}

/** @param {Event & {toolName?: string}} event */
function onActivated(event) {
  if (!event.isTrusted || !isAnyClosed()) return;
  const form = fill && toolOf(fill.form) === event.toolName ? fill.form : findForm(String(event.toolName));
  if (!isGated(form)) return;
  const ended = begin(form);
  keep(/** @type {EventTarget} */ (event.target), event);
  endAsCall(ended);
}

/**
 * @param {HTMLFormElement} form
 * @param {Field} [changed]
 */
function begin(form, changed) {
  listenForActivation();
  return beginFill(form, changed);
}

/**
 * @param {EventTarget} target
 * @param {Event} event
 */
function keep(target, event) {
  event.stopImmediatePropagation();
  fill?.events.push([target, event]);
}
