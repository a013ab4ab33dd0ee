// Repeats an allowed fill as the browser makes it: one field at a time, each followed by its events. A framework that
// renders on the first event would otherwise put its old state back in the other fields.

import { Error, dispatch } from "./builtins.js";
import { each, filter, find, includes } from "./collections.js";
import { elementsOf, fieldsOf, groupOf, holdsState, isCheckable, write } from "./fields.js";
import { isBeingCalled, stopSubmission, submitForm } from "./fill.js";

/** The browser runs all microtasks after each event. A script can only wait for so many rounds of them. */
const MICROTASK_ROUNDS = 64;

/**
 * @typedef {object} Replay
 * @property {HTMLFormElement} form
 * @property {import("./fill.js").KeptEvent[]} events
 * @property {{field: Field, state: import("./fields.js").State}[]} approved What the call put in the fields that it names.
 * @property {import("./fill.js").Submission} held
 * @property {boolean} submits
 */

/** @type {Replay | undefined} */
let replay;

/**
 * Never throws: a failure goes to the call.
 * @param {Replay} current
 */
export async function replayFill(current) {
  const { form, events, approved, held, submits } = (replay = current);
  const activations = filter(events, ({ event }) => event.type === "toolactivated");
  try {
    for (let at = 0; at < events.length; at++) {
      const { target, event } = events[at];
      if (includes(activations, events[at])) continue;
      if (event.type === "input") {
        const group = groupOf(target);
        each(approved, ({ field, state }) => includes(group, field) && write(present(form, field), state));
      }
      dispatch(present(form, target), event);
      for (let round = 0; round < MICROTASK_ROUNDS; round++) await undefined;
    }
    // A handler may have submitted the form, and a second submission would cut the caller off from the answer.
    const stray = isBeingCalled(form) && strayField(current);
    if (stray) throw new Error(`The field "${stray.name}" did not keep the approved value, so nothing was submitted.`);
    if (!submits) find(elementsOf(form), (element) => element.type === "submit" && !element.disabled)?.focus();
    else if (isBeingCalled(form)) submitForm(form, held.submitter?.isConnected ? held.submitter : null);
    // Stopped on a target that is not a node, an event stays stopped.
    each(activations, ({ target, event }) => dispatch(target, copyOf(event)));
  } catch (error) {
    current.held.reject(error);
  }
  replay = undefined;
}

/**
 * Whether the page is submitting a form in the middle of its replay, with other values than the approved ones.
 * @param {unknown} form
 */
export const isPremature = (form) => replay !== undefined && replay.form === form && strayField(replay) !== undefined;

/** @param {SubmitEvent} event */
export function stopPrematureSubmission(event) {
  if (replay && isPremature(event.target)) replay.held = stopSubmission(event) ?? replay.held;
}

/** @param {Replay} replay */
function strayField({ form, approved }) {
  const isStray = (/** @type {Replay["approved"][0]} */ { field, state }) => {
    const now = present(form, field);
    return now.form !== form || !holdsState(now, state);
  };
  return find(approved, isStray)?.field;
}

/**
 * The field itself or, if the page has rendered the form anew, the one that has taken its place.
 * @param {HTMLFormElement} form
 * @param {Field} field
 */
function present(form, field) {
  /** @param {Field} other */
  const isSame = (other) => other.name === field.name && (!isCheckable(field) || other.value === field.value);
  return field.isConnected ? field : (find(fieldsOf(form), isSame) ?? field);
}

/** @param {Foreign} event */
const copyOf = (event) => new event.constructor(event.type, event);
