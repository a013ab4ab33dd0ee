import "./cart-panel.js";
import "./newsletter.js";
import { cart } from "./cart.js";
import { $ } from "./dom.js";
import { addToCart, checkout, removeFromCart, searchProducts, trackLatestOrder, viewCart } from "./tools.js";

/** @type {AbortController | undefined} */
let checkoutRegistration;

/** An agent chooses better when it sees only the tools that can succeed. */
function offerCheckoutWhileCartIsFilled() {
  if (cart.summary().count === 0) {
    checkoutRegistration?.abort();
    checkoutRegistration = undefined;
  } else if (!checkoutRegistration) {
    checkoutRegistration = new AbortController();
    document.modelContext.registerTool(checkout, { signal: checkoutRegistration.signal });
  }
}

if (document.modelContext) {
  for (const tool of [searchProducts, addToCart, viewCart, removeFromCart, trackLatestOrder]) {
    document.modelContext.registerTool(tool);
  }
  cart.addEventListener("change", offerCheckoutWhileCartIsFilled);
} else {
  $("#webmcp-off").hidden = false;
}
