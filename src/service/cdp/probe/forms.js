// Listens ahead of the page, in the document and in each shadow root, for the events of a gated form's fill.

import { DOCUMENT, ELEMENT, FORM, afterThisTask, apply, attempt, dataOf, define, descriptorOf } from "./builtins.js";
import { document, inherits, listenFirst } from "./builtins.js";
import { send } from "./channel.js";
import { append, each, filter, find, flatMap, includes, withFirst } from "./collections.js";
import { describeForm, fieldsOf, forgetFields, holdsState, isCheckable, isField, remember } from "./fields.js";
import { rememberedState, watchFields } from "./fields.js";
import { beginFill, endAsCall, fill, heldForms, isBeingCalled, isFocusEvent, ownEvents } from "./fill.js";
import { stopSubmission, submitsItself, writtenBy } from "./fill.js";
import { isAnyClosed, isClosed } from "./gate.js";
import { ignore, intercept, onOutcome, wrap } from "./hooks.js";
import { isPremature, stopPrematureSubmission } from "./replay.js";
import { onToolCancel, watchAnswer } from "./results.js";
import { addRoot, rootsAround, toolForms, toolOf, visitOpenRoots } from "./roots.js";

const VALUE_EVENTS = ["input", "change", "submit"];
const OTHER_EVENTS = ["click", "invalid", "reset", "blur", "focus", "focusin", "focusout"];

/** @type {(() => EventTarget) | undefined} */
let modelContext;
let armed = false;
/**
 * The field that is being clicked, whose `input` event is therefore not an agent's.
 * @type {Field | undefined}
 */
let clicked;

/**
 * Runs a step of the form gate. If it fails, the page goes on without it, and the frame's forms are marked as ungated.
 * @template {unknown[]} Args
 * @param {(...args: Args) => unknown} step
 * @returns {(...args: Args) => void}
 */
const failingSafely =
  (step) =>
  (...args) =>
    void ignore(attempt(() => onOutcome(() => apply(step, null, args), (failed) => failed && send("formFault", {}))));

const formListener = failingSafely(onFormEvent);
const activationListener = failingSafely(onActivated);
const cancelListener = failingSafely(onToolCancel);

export const guardForms = failingSafely((/** @type {() => EventTarget} */ native) => {
  modelContext = native;
  listen(window);
  listenForCalls(window);
  intercept(dataOf(window, "SubmitEvent")?.prototype, "respondWith", (respondWith, self, args) => {
    const tool = args.length > 0 && attempt(() => self.agentInvoked && `${toolOf(self.target)}`);
    return apply(respondWith, self, tool ? withFirst(args, watchAnswer(tool, args[0])) : args);
  });
  // Its listeners run in the order that they were added, so ours is added when the page first reaches for it.
  const get = descriptorOf(DOCUMENT, "modelContext")?.get;
  /** @type {import("./hooks.js").Around} */
  const getAndListen = (original, self, args) => {
    const context = apply(original, self, args);
    if (self === document) attempt(() => listenForCalls(context));
    return context;
  };
  if (get) define(DOCUMENT, "modelContext", { get: wrap(get, getAndListen) });
});

/** Begins the work that only a frame under a rule needs. */
export const armForms = failingSafely(() => {
  if (!modelContext || !isAnyClosed()) return;
  if (!armed) {
    intercept(ELEMENT, "attachShadow", (attachShadow, self, args) => {
      const root = apply(attachShadow, self, args);
      attempt(() => listenIn(root));
      return root;
    });
    // It fires no event that could be stopped.
    intercept(FORM, "submit", (submit, self, args) => (attempt(() => isPremature(self)) ? undefined : apply(submit, self, args)));
  }
  armed = true;
  visitOpenRoots(listenIn);
  if (!fill) watchFields(toolForms());
});

/** Reaches a form that the browser has announced, which may be in a closed shadow root. */
export const adoptForm = failingSafely((/** @type {HTMLFormElement} */ form) => {
  const around = rootsAround(form);
  each(around, listenIn);
  // `document.open()` removes listeners.
  listen(window);
  listenForActivation();
  if (isAnyClosed() && !fill) watchFields([form]);
  send("form", { name: toolOf(form), ...describeForm(form), inShadowRoot: around.length > 0 });
});

/**
 * Tells the service which forms have a capturing listener of the page's ahead of ours, which cannot be kept from a fill.
 */
export const auditListeners = failingSafely((/** @type {Foreign} */ listenersOf) => {
  /** @param {EventTarget} target @param {string[]} types */
  const isAhead = (target, types) => {
    const all = listenersOf(target);
    return find(types, (type) => find(all[type] ?? [], (/** @type {Foreign} */ it) => it.useCapture)?.listener !== formListener);
  };
  const onWindow = isAhead(window, VALUE_EVENTS);
  const exposed = filter(toolForms(), (form) => {
    const { 0: root } = rootsAround(form);
    // Of a fill's events, only `input` leaves a shadow root.
    return root ? isAhead(window, ["input"]) || isAhead(root, ["change", "submit"]) : onWindow;
  });
  send("exposedForms", { names: flatMap(exposed, (form) => [toolOf(form)]) });
});

/** @param {ShadowRoot} root */
function listenIn(root) {
  addRoot(root);
  listen(root);
}

/** @param {EventTarget} target */
function listen(target) {
  each([VALUE_EVENTS, OTHER_EVENTS], (types) => each(types, (type) => listenFirst(target, type, formListener)));
}

function listenForActivation() {
  each([window, modelContext?.()], (target) => target && listenForCalls(target));
}

/** @param {EventTarget} target Chromium 150 fires these at the window, and later versions at `modelContext`. */
function listenForCalls(target) {
  listenFirst(target, "toolactivated", activationListener);
  listenFirst(target, "toolcancel", cancelListener);
}

/**
 * @param {Foreign} form
 * @returns {form is HTMLFormElement}
 */
function isGated(form) {
  const tool = inherits(FORM, form) ? toolOf(form) : null;
  return tool !== null && isClosed(tool);
}

/** @param {Foreign} event */
function onFormEvent(event) {
  const isSubmit = event.type === "submit";
  if (ownEvents === "hide") return isSubmit ? stopSubmission(event) : event.stopImmediatePropagation();
  if (ownEvents === "pass") return isSubmit && stopPrematureSubmission(event);
  if (!isAnyClosed() || !event.isTrusted) return;
  const target = targetOf(event);
  if (isSubmit) return onSubmit(event, target);
  if (event.type === "reset") return onReset(target);
  if (event.type === "click") return onClick(target);

  if (event.type === "input") {
    if (!isField(target)) return;
    if (isTyping(event) || target === clicked || !isGated(target.form)) return remember(target);
    each(rootsAround(target), listenIn);
    begin(target.form, target);
  } else if (!fill) {
    // A call that changes no field shows first in validation, or in the focus moving to the form's button.
    const cause = event.type === "blur" || event.type === "focusout" ? event.relatedTarget : target;
    const { form, type } = cause ?? {};
    const isSign = event.type === "invalid" || (isFocusEvent(event) && type === "submit");
    if (!isSign || !isGated(form) || !isBeingCalled(form)) return;
    begin(form);
  }
  if (event.type === "invalid") event.preventDefault();
  keep(target, event);
}

/** @param {Event} event */
const isTyping = (event) => "inputType" in event;

/**
 * Outside a closed shadow root an event names only the host. The field is then the one whose value is news.
 * @param {Event} event
 * @returns {Foreign}
 */
function targetOf(event) {
  const { 0: target } = event.composedPath();
  if (event.type !== "input" || isTyping(event) || isField(target)) return target;
  const inside = filter(toolForms(), (form) => isGated(form) && find(rootsAround(form), ({ host }) => host === target));
  const written = fill ? writtenBy(fill) : [];
  /** @param {Field} field */
  const isNews = (field) =>
    !includes(written, field) &&
    !holdsState(field, rememberedState(field)) &&
    (field.type !== "radio" || /** @type {HTMLInputElement} */ (field).checked);
  return find(flatMap(inside, fieldsOf), isNews) ?? target;
}

/** @param {HTMLFormElement} form */
function onReset(form) {
  forgetFields(form);
  afterThisTask(() => fill || each(fieldsOf(form), remember));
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
  if (event.agentInvoked && (mayBeCall || heldForms.get(form))) begin(form).submission = stopSubmission(event);
}

/** @param {Event & {toolName?: string}} event */
function onActivated(event) {
  if (!event.isTrusted || !isAnyClosed()) return;
  const isCalled = (/** @type {HTMLFormElement} */ form) => toolOf(form) === event.toolName;
  const form = fill && isCalled(fill.form) ? fill.form : find(toolForms(), (it) => isCalled(it) && isBeingCalled(it));
  if (!isGated(form)) return;
  const ended = begin(form);
  keep(event.target, event);
  return endAsCall(ended);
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
 * @param {unknown} target
 * @param {Event} event
 */
function keep(target, event) {
  event.stopImmediatePropagation();
  if (fill) append(fill.events, { target, event });
}
