// Remembers what form fields hold. The browser fills a field before it tells anyone, so a denied call could not
// be undone otherwise.

import { FORM, INPUT, OPTION, SELECT, TEXTAREA, apply, attempt, attributeOf, define } from "./builtins.js";
import { descriptorOf, getPrototypeOf, inherits, ownerOf } from "./builtins.js";
import { each, filter, find, flatMap, includes, map, weakMap } from "./collections.js";
import { wrap } from "./hooks.js";

/** @typedef {string | boolean | HTMLOptionElement[]} State */

const WRITABLE = ["value", "checked", "selected", "selectedIndex", "valueAsNumber", "valueAsDate"];
const SECRET_AUTOCOMPLETE = /\b(current-password|new-password|one-time-code|cc-number|cc-csc|cc-exp)\b/i;
const getElements = descriptorOf(FORM, "elements")?.get;
/**
 * A field that is not here holds its default.
 * @type {ReturnType<typeof weakMap<State>>}
 */
const known = weakMap();
const watched = weakMap();

/**
 * @param {Foreign} node
 * @returns {node is Field}
 */
export const isField = (node) =>
  inherits(SELECT, node) || inherits(TEXTAREA, node) || (inherits(INPUT, node) && node.type !== "file");

/** @type {(form: HTMLFormElement) => ArrayLike<Foreign>} */
export const elementsOf = (form) => apply(getElements, form, []);

/** @type {(form: HTMLFormElement) => Field[]} */
export const fieldsOf = (form) => filter(elementsOf(form), isField);

/**
 * @param {Field} field
 * @returns {field is HTMLInputElement}
 */
export const isCheckable = (field) => field.type === "checkbox" || field.type === "radio";

/**
 * @param {Field} field
 * @returns {field is HTMLSelectElement}
 */
const isSelect = (field) => inherits(SELECT, field);

/**
 * The fields that change together with this one.
 * @param {Field} field
 */
export const groupOf = (field) =>
  field.type === "radio" && field.form ? filter(fieldsOf(field.form), ({ name }) => name === field.name) : [field];

/**
 * What the browser does not report of a form.
 * @param {HTMLFormElement} form
 */
export function describeForm(form) {
  /** @param {Field} field */
  const isSecret = (field) =>
    field.type === "password" || SECRET_AUTOCOMPLETE.test(attributeOf(field, "autocomplete") ?? "");
  const secret = filter(fieldsOf(form), (field) => field.name && isSecret(field));
  return { title: attributeOf(form, "tooltitle"), secretFields: map(secret, ({ name }) => name) };
}

/**
 * @param {Field} field
 * @returns {State}
 */
export function stateOf(field) {
  if (isSelect(field)) return filter(field.options, (option) => option.selected);
  return isCheckable(field) ? field.checked : field.value;
}

/**
 * Compares options by value, as a framework may have rendered them anew.
 * @param {Field} field
 * @param {State} state
 */
export function holdsState(field, state) {
  const now = stateOf(field);
  if (typeof state !== "object" || typeof now !== "object") return now === state;
  const values = map(state, ({ value }) => value);
  return now.length === state.length && !find(now, ({ value }) => !includes(values, value));
}

/**
 * @param {Field} field
 * @returns {State}
 */
function defaultOf(field) {
  if (isSelect(field)) return filter(field.options, (option) => option.defaultSelected);
  return isCheckable(field) ? field.defaultChecked : field.defaultValue;
}

/** @param {Field} field */
export const rememberedState = (field) => known.get(field) ?? defaultOf(field);

/** @param {Field} field */
export function remember(field) {
  each(groupOf(field), (member) => {
    const state = stateOf(member);
    known.set(member, state === defaultOf(member) ? undefined : state);
  });
}

/** @param {HTMLFormElement} form */
export function forgetFields(form) {
  each(fieldsOf(form), (field) => known.set(field, undefined));
}

/**
 * Writes as the browser does, past any setter that a framework has put on the element.
 * @param {Field} field
 * @param {State} state
 */
export function write(field, state) {
  if (typeof state === "object") {
    const values = map(state, ({ value }) => value);
    const { options } = /** @type {HTMLSelectElement} */ (field);
    const isAttached = !find(state, (option) => !includes(options, option));
    each(options, (option) => (option.selected = isAttached ? includes(state, option) : includes(values, option.value)));
  } else if (state !== stateOf(field)) {
    const key = typeof state === "boolean" ? "checked" : "value";
    apply(descriptorOf(ownerOf(getPrototypeOf(field), key), key)?.set, field, [state]);
  }
}

/**
 * Starts to follow what scripts write to fields. Only a page that is under a rule pays for this.
 * @param {HTMLFormElement[]} forms
 */
export function watchFields(forms) {
  const fields = flatMap(forms, fieldsOf);
  each(fields, remember);
  each([INPUT, TEXTAREA, SELECT, OPTION], watchSetters);
  // A framework's setter on an element calls the browser's as it found it, which may be before we came.
  each(fields, watchSetters);
}

/** @param {object} owner */
function watchSetters(owner) {
  if (watched.get(owner)) return;
  watched.set(owner, true);
  each(WRITABLE, (name) => {
    const set = descriptorOf(owner, name)?.set;
    if (set) define(owner, name, { set: wrap(set, writeAndRemember) });
  });
}

/**
 * @param {(value: unknown) => void} set
 * @param {Foreign} element
 * @param {unknown[]} args
 */
function writeAndRemember(set, element, args) {
  apply(set, element, args);
  attempt(() => {
    const field = inherits(OPTION, element) ? element.closest("select") : element;
    if (isField(field)) remember(field);
  });
}
