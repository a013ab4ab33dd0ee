import { cart } from "./cart.js";
import { $, dollars, fromTemplate } from "./dom.js";
import { placeOrder } from "./orders.js";

/** @param {{productId: string, name: string, quantity: number, subtotal: number}} item */
function cartLine({ productId, name, quantity, subtotal }) {
  const line = fromTemplate("#cart-line", { name: `${quantity} × ${name}`, price: dollars(subtotal) });
  $("button", line).ariaLabel = `Remove ${name}`;
  $("button", line).addEventListener("click", () => cart.remove(productId));
  return line;
}

cart.addEventListener("change", () => {
  const { items, count, total } = cart.summary();
  $("#cart-lines").replaceChildren(...items.map(cartLine));
  $("#cart-count").textContent = count;
  $("#cart-total").textContent = dollars(total);
  $("#checkout").disabled = count === 0;
});

$("#checkout").addEventListener("click", placeOrder);
