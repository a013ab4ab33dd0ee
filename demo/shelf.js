import { cart } from "./cart.js";
import { findProducts, products } from "./catalog.js";
import { $, dollars, fromTemplate } from "./dom.js";

const filters = $("#filters");

/** @param {import("./catalog.js").Product} product */
function productCard({ id, name, blurb, price }) {
  const card = fromTemplate("#product", { name, blurb, price: dollars(price) });
  card.dataset.product = id;
  $("use", card).setAttribute("href", `#art-${id}`);
  $("button", card).ariaLabel = `Add ${name} to the cart`;
  $("button", card).addEventListener("click", () => cart.add(id, 1));
  return card;
}

function showMatches() {
  const { query, category, maxPrice } = filters.elements;
  const matches = findProducts({
    query: query.value,
    category: category.value,
    maxPrice: maxPrice.value ? maxPrice.valueAsNumber : undefined,
  });
  $("#products").replaceChildren(...matches.map(productCard));
  $("#match-count").textContent = `${matches.length} of ${products.length} products`;
  return matches;
}

/**
 * Searches through the page's own controls, so that the person sees what was asked.
 * @param {{query?: string, category?: string, maxPrice?: number}} filter
 */
export function search(filter) {
  for (const control of filters.elements) control.value = filter[control.name] ?? "";
  return showMatches();
}

filters.addEventListener("input", showMatches);
filters.addEventListener("submit", (event) => event.preventDefault());
showMatches();
