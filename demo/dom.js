/** @type {(selector: string, root?: ParentNode) => any} */
export const $ = (selector, root = document) => root.querySelector(selector);

/** @type {(amount: number) => string} */
export const dollars = (amount) => `$${amount.toFixed(2)}`;

/**
 * Copies a template, and puts each text into the element with that class.
 * @param {string} selector
 * @param {Record<string, string>} texts
 * @returns {HTMLElement}
 */
export function fromTemplate(selector, texts) {
  const copy = $(selector).content.firstElementChild.cloneNode(true);
  for (const [name, text] of Object.entries(texts)) $(`.${name}`, copy).textContent = text;
  return copy;
}

/**
 * Draws the eye to what a tool has just used.
 * @param {Element} element
 */
export function highlight(element) {
  element.animate({ boxShadow: ["0 0 0 4px var(--accent)", "0 0 0 4px transparent"] }, { duration: 1600, easing: "ease-in" });
}
