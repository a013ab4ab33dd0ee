import { StrictMode, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { addExpense, listExpenses, setCurrency, signIn, total } from "./tools.js";

const ROUTES = {
  "/": { title: "Übersicht", tools: [total] },
  "/expenses": { title: "Ausgaben", tools: [total, listExpenses, addExpense] },
  "/settings": { title: "Einstellungen", tools: [setCurrency] },
  "/login": { title: "Anmelden", tools: [signIn] },
};

function Page({ title, tools }) {
  useEffect(() => {
    const registered = new AbortController();
    for (const tool of tools) document.modelContext.registerTool(tool, { signal: registered.signal })?.catch(() => {});
    return () => registered.abort();
  }, [tools]);
  return <h1>{title}</h1>;
}

function App() {
  const [path, setPath] = useState(null);
  useEffect(() => {
    fetch("/api/expenses").then(async (response) => {
      await response.json();
      if (!response.ok) history.replaceState(null, "", "/login");
      setPath(location.pathname);
    });
  }, []);
  return path && <Page {...ROUTES[path]} />;
}

createRoot(document.getElementById("app")).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
