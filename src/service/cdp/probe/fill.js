// Holds one call of a form.
//
// The browser fills the form, then submits it or focuses its button, then fires `toolactivated`, all in one task.
// Until that last event, a fill looks just like a person picking a date or an option. So its events are kept from
// the page: if `toolactivated` follows, the fill is undone and held; if the task ends without it, they are let go.

import { Error, FORM, Promise, afterThisTask, apply, attributeOf, dispatch, startTimer } from "./builtins.js";
import { each, filter, flatMap, includes, map, weakMap } from "./collections.js";
import { fieldsOf, groupOf, remember, rememberedState, stateOf, write } from "./fields.js";
import { hold } from "./gate.js";
import { replayFill } from "./replay.js";
import { toolOf } from "./roots.js";

/**
 * @typedef {{submitter: HTMLElement | null, reject: (error: unknown) => void}} Submission
 * @typedef {{target: Foreign, event: Event}} KeptEvent
 * @typedef {{form: HTMLFormElement, events: KeptEvent[], submission?: Submission}} Fill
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
 * @type {ReturnType<typeof weakMap<Submission>>}
 */
export const heldForms = weakMap();
const calledForms = weakMap();
/** @type {Submission | undefined} */
let lastSubmission;

const { matches, removeAttribute, requestSubmit, setAttribute } = FORM;
/** @param {HTMLFormElement} form */
export const submitsItself = (form) => attributeOf(form, "toolautosubmit") !== null;
/** @type {(form: HTMLFormElement) => boolean} */
export const isBeingCalled = (form) => apply(matches, form, [":tool-form-active"]);
/** @type {(form: HTMLFormElement, submitter: HTMLElement | null) => void} */
export const submitForm = (form, submitter) => apply(requestSubmit, form, [submitter]);
/** @param {Event} event */
export const isFocusEvent = (event) => includes(["blur", "focus", "focusin", "focusout"], event.type);

/**
 * @param {HTMLFormElement} form
 * @param {Field} [changed] The one field that has been written so far.
 */
export function beginFill(form, changed) {
  if (fill?.form === form) return fill;
  if (fill) endAsPerson(fill);
  const written = changed ? groupOf(changed) : [];
  each(fieldsOf(form), (field) => includes(written, field) || remember(field));
  /** @type {Fill} */
  const begun = (fill = { form, events: [], submission: undefined });
  afterThisTask(() => {
    if (fill !== begun) return;
    // Nobody but an agent can make a form's first agent-invoked submission.
    if (begun.submission && !calledForms.get(form)) endAsCall(begun);
    else endAsPerson(begun);
  });
  return begun;
}

/** @type {(fill: Fill, type: string) => Foreign[]} */
const targetsOf = ({ events }, type) => flatMap(events, ({ target, event }) => (event.type === type ? [target] : []));

/** @type {(fill: Fill) => Field[]} */
export const writtenBy = (fill) => flatMap(targetsOf(fill, "input"), groupOf);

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
  each(fieldsOf(form), remember);
  acting("pass", () => each(events, ({ target, event }) => dispatch(target, event)));
  if (!submission) return;
  // The held call must end first, or it would be given the answer to the person's submission.
  heldForms.get(form)?.reject(new Error("A person submitted the form."));
  heldForms.set(form, undefined);
  startTimer(() => acting("pass", () => submitForm(form, submission.submitter)));
}

/** @param {Fill} ended */
export async function endAsCall(ended) {
  const { form, submission } = ended;
  fill = undefined;
  calledForms.set(form, true);
  const written = writtenBy(ended);
  const filled = map(fieldsOf(form), (field) => ({ field, state: stateOf(field) }));
  const before = map(written, (field) => ({ field, state: rememberedState(field) }));
  const { 0: blurred } = targetsOf(ended, "blur");
  const { 0: button } = targetsOf(ended, "focus");
  acting("hide", () => {
    each(before, ({ field, state }) => write(field, state));
    if (blurred && blurred !== window) blurred.focus?.({ preventScroll: true });
    else if (button && button !== window) button.blur?.();
  });

  // Losing the focus made the browser report what a person had typed, which it will not do a second time.
  const events = filter(ended.events, ({ target, event }) => {
    if (event.type !== "change" || includes(written, target)) return !isFocusEvent(event);
    target.addEventListener("blur", () => dispatch(target, event), { once: true });
    return false;
  });

  // A form that is not active has had its call refused by the browser, for invalid input.
  const held = isBeingCalled(form) && (submission ?? dryRun(form));
  if (!held) return;
  heldForms.set(form, held);
  const verdict = await hold(`${toolOf(form)}`);
  if (heldForms.get(form) !== held) return;
  heldForms.set(form, undefined);
  if (verdict.is !== "run" || !isBeingCalled(form)) return held.reject(new Error("Denied by WebMCP Inspector."));
  const approved = filter(filled, ({ field }) => includes(written, field) || includes(verdict.fields ?? [], field.name));
  ownEvents = "pass";
  await replayFill({ form, events, approved, held, submits: submission !== undefined });
  ownEvents = undefined;
}

/**
 * A form that waits for a person has no submission yet, and only a submission can fail its call.
 * @param {HTMLFormElement} form
 * @returns {Submission}
 */
function dryRun(form) {
  const validates = attributeOf(form, "novalidate") === null;
  lastSubmission = undefined;
  if (validates) apply(setAttribute, form, ["novalidate", ""]);
  acting("hide", () => submitForm(form, null));
  if (validates) apply(removeAttribute, form, ["novalidate"]);
  // A sandbox may forbid submitting, and then the call can never end, with or without us.
  return lastSubmission ?? { submitter: null, reject() {} };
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
