// Remembers what form fields hold. The browser fills a field before it tells anyone, so a denied call could not
// be undone otherwise.

import { apply, defineProperty, getOwnPropertyDescriptor } from "./channel.js";

/** @typedef {string | boolean | HTMLOptionElement[]} State */

const WRITABLE = ["value", "checked", "selected", "selectedIndex", "valueAsNumber", "valueAsDate"];
/**
 * A field that is not here holds its default.
 * @type {WeakMap<Field, State>}
 */
const known = new WeakMap();
const watched = new WeakSet();

/**
 * @param {unknown} node
 * @returns {node is Field}
 */
export const isField = (node) =>
  node instanceof HTMLSelectElement ||
  node instanceof HTMLTextAreaElement ||
  (node instanceof HTMLInputElement && node.type !== "file");

/**
 * Reads through the prototype, as a field named `elements` would hide the form's own property.
 * @param {HTMLFormElement} form
 */
export const fieldsOf = (form) => [...Reflect.get(HTMLFormElement.prototype, "elements", form)].filter(isField);

/**
 * @param {Field} field
 * @returns {field is HTMLInputElement}
 */
export const isCheckable = (field) => field.type === "checkbox" || field.type === "radio";

/**
 * The fields that change together with this one.
 * @param {Field} field
 */
export const groupOf = (field) =>
  field.type === "radio" && field.form ? fieldsOf(field.form).filter(({ name }) => name === field.name) : [field];

/**
 * @param {Field} field
 * @returns {State}
 */
export function stateOf(field) {
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions];
  return isCheckable(field) ? field.checked : field.value;
}

/**
 * @param {Field} field
 * @returns {State}
 */
function defaultOf(field) {
  if (field instanceof HTMLSelectElement) return [...field.options].filter((option) => option.defaultSelected);
  return isCheckable(field) ? field.defaultChecked : field.defaultValue;
}

/** @param {Field} field */
export const rememberedState = (field) => known.get(field) ?? defaultOf(field);

/** @param {Field} field */
export function remember(field) {
  for (const member of groupOf(field)) {
    const state = stateOf(member);
    if (state === defaultOf(member)) known.delete(member);
    else known.set(member, state);
  }
}

/** @param {HTMLFormElement} form */
export function forgetFields(form) {
  for (const field of fieldsOf(form)) known.delete(field);
}

/**
 * Writes as the browser does, past any setter that a framework has put on the element.
 * @param {Field} field
 * @param {State} state
 */
export function write(field, state) {
  if (Array.isArray(state)) {
    for (const option of /** @type {HTMLSelectElement} */ (field).options) option.selected = state.includes(option);
  } else if (state !== stateOf(field)) {
    Reflect.set(Object.getPrototypeOf(field), typeof state === "boolean" ? "checked" : "value", state, field);
  }
}

/**
 * Starts to follow what scripts write to fields. Only a page that is under a rule pays for this.
 * @param {HTMLFormElement[]} forms
 */
export function watchFields(forms) {
  const fields = forms.flatMap(fieldsOf);
  fields.forEach(remember);
  const kinds = [HTMLInputElement, HTMLTextAreaElement, HTMLSelectElement, HTMLOptionElement];
  // A framework's setter on an element calls the browser's as it found it, which may be before we came.
  for (const owner of [...kinds.map((kind) => kind.prototype), ...fields]) {
    if (watched.has(owner)) continue;
    watched.add(owner);
    for (const name of WRITABLE) {
      const set = getOwnPropertyDescriptor(owner, name)?.set;
      if (set) defineProperty(owner, name, { set: new Proxy(set, { apply: writeAndRemember }) });
    }
  }
}

/**
 * @param {(value: unknown) => void} set
 * @param {Element} element
 * @param {unknown[]} args
 */
function writeAndRemember(set, element, args) {
  apply(set, element, args);
  const field = element instanceof HTMLOptionElement ? element.closest("select") : element;
  if (isField(field)) remember(field);
}
