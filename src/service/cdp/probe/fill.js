// The gate for one call of a form.
//
// The browser fills the form, then submits it or focuses its button, then fires `toolactivated`, all in one task.
// Until that last event, a fill looks just like a person picking a date or an option. So its events are kept from
// the page: if `toolactivated` follows, the fill is undone and held; if the task ends without it, they are let go.

import { startTimer } from "./channel.js";
import { fieldsOf, groupOf, remember, rememberedState, stateOf, write } from "./fields.js";
import { hold } from "./gate.js";

/**
 * @typedef {{submitter: HTMLElement | null, reject: (error: Error) => void}} Submission
 * @typedef {{form: HTMLFormElement, events: [EventTarget, Event][], submission?: Submission}} Fill
 */

/** @type {Fill | undefined} */
export let fill;
/**
 * What to do with the events that our own actions cause.
 * @type {"pass" | "hide" | undefined}
 */
export let ownEvents;
/**
 * The browser keeps one call a form, so a newer call replaces an older.
 * @type {WeakMap<HTMLFormElement, Submission>}
 */
export const heldForms = new WeakMap();
const called = new WeakSet();
/** @type {Submission | undefined} */
let lastSubmission;

// Fields can hide a form's methods by their names.
const { getAttribute, hasAttribute, matches } = Element.prototype;
const { requestSubmit } = HTMLFormElement.prototype;
/** @param {HTMLFormElement} form */
export const toolOf = (form) => getAttribute.call(form, "toolname");
/** @param {HTMLFormElement} form */
export const submitsItself = (form) => hasAttribute.call(form, "toolautosubmit");
/** @param {HTMLFormElement} form */
export const isBeingCalled = (form) => matches.call(form, ":tool-form-active");

/**
 * @param {HTMLFormElement} form
 * @param {Field} [changed] The one field that has been written so far.
 */
export function beginFill(form, changed) {
  if (fill?.form === form) return fill;
  if (fill) endAsPerson(fill);
  const written = changed ? groupOf(changed) : [];
  for (const field of fieldsOf(form)) if (!written.includes(field)) remember(field);
  /** @type {Fill} */
  const begun = (fill = { form, events: [] });
  afterThisTask(() => {
    if (fill !== begun) return;
    // Nobody but an agent can make a form's first agent-invoked submission.
    if (begun.submission && !called.has(form)) endAsCall(begun);
    else endAsPerson(begun);
  });
  return begun;
}

/** @param {() => void} action */
export function afterThisTask(action) {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => (port1.close(), action());
  port2.postMessage(null);
}

/**
 * Stops a submission, and keeps the means to fail the call that it belongs to.
 * @param {SubmitEvent} event
 */
export function stopSubmission(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
  if (!event.agentInvoked) return undefined;
  event.respondWith(new Promise((_, reject) => (lastSubmission = { submitter: event.submitter, reject })));
  return lastSubmission;
}

/** @param {Fill} ended */
function endAsPerson({ form, events, submission }) {
  fill = undefined;
  fieldsOf(form).forEach(remember);
  acting("pass", () => events.forEach(([target, event]) => target.dispatchEvent(event)));
  if (!submission) return;
  // The held call must end first, or it would be given the answer to the person's submission.
  heldForms.get(form)?.reject(new Error("A person submitted the form."));
  heldForms.delete(form);
  startTimer(() => acting("pass", () => requestSubmit.call(form, submission.submitter)));
}

/** @param {Fill} ended */
export function endAsCall({ form, events, submission }) {
  fill = undefined;
  called.add(form);
  /** @param {string} type */
  const targetsOf = (type) => events.filter(([, event]) => event.type === type).map(([target]) => target);
  const written = /** @type {Field[]} */ (targetsOf("input")).flatMap(groupOf);
  const filled = written.map((field) => ({ field, before: rememberedState(field), after: stateOf(field) }));
  const [blurred] = targetsOf("blur");
  const [button] = targetsOf("focus");
  acting("hide", () => {
    for (const { field, before } of filled) write(field, before);
    if (blurred instanceof HTMLElement) blurred.focus({ preventScroll: true });
    else if (button instanceof HTMLElement) button.blur();
  });

  // Losing the focus made the browser report what a person had typed, which it will not do a second time.
  const ofCall = events.filter(([target, event]) => {
    if (event.type !== "change" || written.includes(/** @type {Field} */ (target)))
      return !(event instanceof FocusEvent);
    target.addEventListener("blur", () => target.dispatchEvent(event), { once: true });
    return false;
  });

  // A form that is not active has had its call refused by the browser, for invalid input.
  const held = isBeingCalled(form) && (submission ?? dryRun(form));
  if (!held) return;
  heldForms.set(form, held);
  hold(String(toolOf(form))).then((verdict) => {
    if (heldForms.get(form) !== held) return;
    heldForms.delete(form);
    if (verdict.is !== "run" || !isBeingCalled(form)) return held.reject(new Error("Denied by WebMCP Inspector."));
    acting("pass", () => {
      for (const { field, after } of filled) write(field, after);
      for (const [target, event] of ofCall) if (event.type !== "toolactivated") target.dispatchEvent(event);
      // A handler may have submitted the form, and a second submission would cut the caller off from the answer.
      if (!submission) submitButtonOf(form)?.focus();
      else if (isBeingCalled(form)) requestSubmit.call(form, submission.submitter);
      for (const [target, event] of ofCall) {
        // Stopped on a target that is not a node, an event stays stopped.
        if (event.type === "toolactivated")
          target.dispatchEvent(Reflect.construct(event.constructor, [event.type, event]));
      }
    });
  });
}

/**
 * A form that waits for a person has no submission yet, and only a submission can fail its call.
 * @param {HTMLFormElement} form
 * @returns {Submission}
 */
function dryRun(form) {
  const validates = !hasAttribute.call(form, "novalidate");
  lastSubmission = undefined;
  if (validates) Element.prototype.setAttribute.call(form, "novalidate", "");
  acting("hide", () => requestSubmit.call(form));
  if (validates) Element.prototype.removeAttribute.call(form, "novalidate");
  // A sandbox may forbid submitting, and then the call can never end, with or without us.
  return lastSubmission ?? { submitter: null, reject() {} };
}

/** @param {HTMLFormElement} form */
function submitButtonOf(form) {
  const elements = /** @type {HTMLButtonElement[]} */ ([...Reflect.get(HTMLFormElement.prototype, "elements", form)]);
  return elements.find((element) => element.type === "submit" && !element.disabled);
}

/**
 * @param {"pass" | "hide"} mode
 * @param {() => void} action
 */
function acting(mode, action) {
  ownEvents = mode;
  try {
    action();
  } finally {
    ownEvents = undefined;
  }
}
