// The browser hands a script tool its input unchecked, so each tool checks its own.
// Every message names the parameter and what would do, so that the caller can correct itself.

/**
 * @param {boolean} holds
 * @param {string} name
 * @param {unknown} value
 * @param {string} expected
 */
function check(holds, name, value, expected) {
  if (!holds) throw new TypeError(`${name} must be ${expected}, but is ${JSON.stringify(value) ?? "missing"}.`);
}

/** @type {(name: string, value: unknown) => void} */
export const checkText = (name, value) => check(typeof value === "string", name, value, "a string");

/** @type {(name: string, value: any, choices: unknown[]) => void} */
export const checkChoice = (name, value, choices) =>
  check(choices.includes(value), name, value, `one of ${choices.join(", ")}`);

/** @type {(name: string, value: any, schema: {type: string, minimum: number, maximum?: number}) => void} */
export function checkNumber(name, value, { type, minimum, maximum = Infinity }) {
  const [isKind, kind] = type === "integer" ? [Number.isInteger, "a whole number"] : [Number.isFinite, "a number"];
  const range = maximum === Infinity ? `of at least ${minimum}` : `from ${minimum} to ${maximum}`;
  check(isKind(value) && value >= minimum && value <= maximum, name, value, `${kind} ${range}`);
}
