/** @typedef {{id: string, name: string, category: string, price: number, blurb: string}} Product */

/** @type {Product[]} */
export const products = [
  { id: "mug", name: "Everyday mug", category: "tableware", price: 18, blurb: "Half-dipped stoneware, 350 ml" },
  { id: "teapot", name: "Round teapot", category: "tableware", price: 46, blurb: "Sage glaze, pours four cups" },
  { id: "kettle", name: "Gooseneck kettle", category: "brewing", price: 64, blurb: "Matte steel for a steady pour" },
  { id: "dripper", name: "Pour-over set", category: "brewing", price: 32, blurb: "Ceramic cone and glass server" },
  { id: "beans", name: "House coffee", category: "pantry", price: 14, blurb: "Whole beans, cocoa and plum" },
  { id: "tea", name: "Garden green tea", category: "pantry", price: 12, blurb: "Loose leaf in a 100 g tin" },
];

export const productIds = products.map(({ id }) => id);
export const categories = [...new Set(products.map(({ category }) => category))];

/**
 * @param {{query?: string, category?: string, maxPrice?: number}} filter
 * @returns {Product[]}
 */
export function findProducts({ query = "", category, maxPrice = Infinity }) {
  const words = query.toLowerCase().split(/\s+/);
  return products.filter((product) => {
    const text = `${product.name} ${product.blurb} ${product.category}`.toLowerCase();
    const inCategory = !category || product.category === category;
    return inCategory && product.price <= maxPrice && words.every((word) => text.includes(word));
  });
}
