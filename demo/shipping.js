import { checkChoice } from "./check.js";
import { $, dollars, highlight } from "./dom.js";

const rates = {
  US: { cost: 5, days: 3 },
  CA: { cost: 9, days: 5 },
  GB: { cost: 12, days: 6 },
  DE: { cost: 12, days: 7 },
  JP: { cost: 16, days: 9 },
};
const countries = Object.keys(rates);
const { elements } = $("form");

function showQuote() {
  const country = elements.country.value;
  const express = elements.express.checked;
  const standard = rates[country];
  const { cost, days } = express ? { cost: standard.cost * 2, days: Math.ceil(standard.days / 2) } : standard;
  elements.quote.value = `${dollars(cost)}, in ${days} days`;
  return { country, express, cost, currency: "USD", days };
}

$("form").addEventListener("input", showQuote);
showQuote();

document.modelContext?.registerTool({
  name: "estimate_shipping",
  title: "Estimate shipping",
  description: "Quote the delivery cost and the days in transit for a destination country.",
  inputSchema: {
    type: "object",
    properties: {
      country: { type: "string", enum: countries, default: "US", description: "Two-letter code of the destination." },
      express: { type: "boolean", default: false, description: "Whether to quote the faster, dearer service." },
    },
  },
  annotations: { readOnlyHint: true },
  execute({ country = "US", express = false }) {
    checkChoice("country", country, countries);
    checkChoice("express", express, [true, false]);
    elements.country.value = country;
    elements.express.checked = express;
    highlight(elements.quote);
    return showQuote();
  },
});
