async function api(path, body) {
  const response = await fetch(`/api/${path}`, body && { method: "POST", body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.message);
  return answer;
}

const parameters = (properties) => ({ type: "object", properties, required: Object.keys(properties) });

export const signIn = {
  name: "sign_in",
  description: "Meldet die Testperson mit ihrem Passwort an.",
  inputSchema: parameters({ password: { type: "string", description: "Das Passwort" } }),
  execute: (input) => api("login", input),
};

export const total = {
  name: "get_total",
  description: "Nennt die Summe aller Ausgaben dieses Monats.",
  inputSchema: parameters({}),
  annotations: { readOnlyHint: true },
  execute: async () => ({ total: (await api("expenses")).reduce((sum, expense) => sum + expense.amount, 0) }),
};

export const listExpenses = {
  name: "list_expenses",
  description: "Listet jede Ausgabe mit Titel und Betrag auf.",
  inputSchema: parameters({}),
  annotations: { readOnlyHint: true },
  execute: async () => ({ expenses: await api("expenses") }),
};

export const addExpense = {
  name: "add_expense",
  description: "Erfasst eine neue Ausgabe und gibt sie zurück.",
  inputSchema: parameters({
    title: { type: "string", description: "Wofür das Geld ausgegeben wurde" },
    amount: { type: "number", maximum: 5000, description: "Der Betrag in der gewählten Währung" },
  }),
  execute: async (input) => (await api("expenses", input)).at(-1),
};

export const setCurrency = {
  name: "set_currency",
  description: "Wählt die Währung, in der Beträge angezeigt werden.",
  inputSchema: parameters({ currency: { type: "string", enum: ["CHF", "EUR"], description: "Ihr ISO-Code" } }),
  execute: ({ currency }) => (localStorage.setItem("currency", currency), { currency }),
};
