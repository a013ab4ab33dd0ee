import { cart } from "./cart.js";
import { categories, productIds } from "./catalog.js";
import { checkChoice, checkNumber, checkText } from "./check.js";
import { $, highlight } from "./dom.js";
import { placeOrder, trackOrder } from "./orders.js";
import { search } from "./shelf.js";

const noInput = { type: "object", properties: {} };
const priceLimit = { type: "number", minimum: 0, description: "Highest price to include, in US dollars." };
const unitCount = { type: "integer", minimum: 1, maximum: 10, default: 1, description: "How many units to add." };
const carrierDelay = {
  type: "number",
  minimum: 0,
  maximum: 600,
  default: 10,
  description: "How long the simulated carrier takes to answer, in seconds.",
};

export const searchProducts = {
  name: "search_products",
  title: "Search products",
  description: "Find coffee and tea goods by keyword, category or price. Returns the id, name and price of each match.",
  inputSchema: {
    type: "object",
    properties: {
      query: { type: "string", description: "Words to look for, such as “mug” or “green tea”." },
      category: { type: "string", enum: categories, description: "The one department to search in." },
      maxPrice: priceLimit,
    },
  },
  annotations: { readOnlyHint: true },
  execute({ query = "", category, maxPrice }) {
    checkText("query", query);
    if (category !== undefined) checkChoice("category", category, categories);
    if (maxPrice !== undefined) checkNumber("maxPrice", maxPrice, priceLimit);
    const products = search({ query, category, maxPrice });
    highlight($("#filters"));
    return { count: products.length, products };
  },
};

export const addToCart = {
  name: "add_to_cart",
  title: "Add to cart",
  description: "Put one or more units of a product in the shopping cart. Returns the updated contents and total.",
  inputSchema: {
    type: "object",
    properties: {
      productId: { type: "string", enum: productIds, description: "Id of the product to buy." },
      quantity: unitCount,
    },
    required: ["productId"],
  },
  execute({ productId, quantity = unitCount.default }) {
    checkChoice("productId", productId, productIds);
    checkNumber("quantity", quantity, unitCount);
    cart.add(productId, quantity);
    return showCart();
  },
};

export const viewCart = {
  name: "view_cart",
  title: "View cart",
  description: "List what the shopper has picked so far, with quantities, subtotals and the amount due.",
  inputSchema: noInput,
  annotations: { readOnlyHint: true },
  execute: showCart,
};

export const removeFromCart = {
  name: "remove_from_cart",
  title: "Remove from cart",
  description: "Take a whole line out of the cart, whatever its quantity, and report what is left.",
  inputSchema: {
    type: "object",
    properties: { productId: { type: "string", enum: productIds, description: "Id of the product to take out." } },
    required: ["productId"],
  },
  execute({ productId }) {
    checkChoice("productId", productId, productIds);
    cart.remove(productId);
    return showCart();
  },
};

export const checkout = {
  name: "checkout",
  title: "Check out",
  description: "Place an order for everything in the cart, which empties it. Returns the order id. This demo charges nothing.",
  inputSchema: noInput,
  annotations: { consequentialHint: true },
  execute() {
    highlight($("#order"));
    return placeOrder();
  },
};

export const trackLatestOrder = {
  name: "track_order",
  title: "Track order",
  description: "Ask the carrier where the latest parcel is and when it arrives. Takes about ten seconds, and can be canceled.",
  inputSchema: { type: "object", properties: { seconds: carrierDelay } },
  annotations: { readOnlyHint: true },
  execute({ seconds = carrierDelay.default }, { signal } = {}) {
    checkNumber("seconds", seconds, carrierDelay);
    highlight($("#order"));
    return trackOrder(seconds, signal);
  },
};

function showCart() {
  highlight($("#cart"));
  return cart.summary();
}
