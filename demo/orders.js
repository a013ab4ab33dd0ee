import { cart } from "./cart.js";
import { $, dollars } from "./dom.js";

// The shop opens with an order under way, so that there is always a parcel to track.
let latestOrder = 1041;

export function placeOrder() {
  const { count, total, currency } = cart.summary();
  if (count === 0) throw new Error("The cart is empty. Add a product first.");
  const orderId = `KK-${++latestOrder}`;
  cart.clear();
  $("#order-id").textContent = orderId;
  $("#order-status").textContent = `Thank you! Your order of ${dollars(total)} is placed.`;
  return { orderId, count, total, currency };
}

/**
 * @param {number} seconds
 * @param {AbortSignal} [signal]
 */
export async function trackOrder(seconds, signal) {
  signal?.throwIfAborted();
  const orderId = `KK-${latestOrder}`;
  $("#order-status").textContent = "Asking the carrier…";
  const progress = $("#order-progress").animate({ width: ["0%", "100%"] }, seconds * 1000);
  try {
    await delay(seconds, signal);
    $("#order-status").textContent = "In transit, and due in 2 days.";
    return { orderId, status: "in transit", arrivesInDays: 2 };
  } catch (reason) {
    $("#order-status").textContent = "Tracking was canceled.";
    throw reason;
  } finally {
    progress.cancel();
  }
}

/** @type {(seconds: number, signal?: AbortSignal) => Promise<void>} */
const delay = (seconds, signal) =>
  new Promise((resolve, reject) => {
    setTimeout(resolve, seconds * 1000);
    signal?.addEventListener("abort", () => reject(signal.reason));
  });

$("#track").addEventListener("click", () => trackOrder(2));
