import { products } from "./catalog.js";

/** Fires `change` whenever its contents do. */
class Cart extends EventTarget {
  /** @type {Map<string, number>} */
  #quantities = new Map();

  /**
   * @param {string} productId
   * @param {number} quantity
   */
  add(productId, quantity) {
    this.#quantities.set(productId, (this.#quantities.get(productId) ?? 0) + quantity);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {string} productId */
  remove(productId) {
    if (!this.#quantities.delete(productId)) {
      throw new Error(`The cart has no "${productId}". It holds: ${[...this.#quantities.keys()].join(", ") || "nothing"}.`);
    }
    this.dispatchEvent(new Event("change"));
  }

  clear() {
    this.#quantities.clear();
    this.dispatchEvent(new Event("change"));
  }

  summary() {
    const items = products.flatMap(({ id, name, price }) => {
      const quantity = this.#quantities.get(id);
      return quantity ? [{ productId: id, name, quantity, subtotal: price * quantity }] : [];
    });
    return {
      items,
      count: items.reduce((sum, item) => sum + item.quantity, 0),
      total: items.reduce((sum, item) => sum + item.subtotal, 0),
      currency: "USD",
    };
  }
}

export const cart = new Cart();
