import { FORM, registerTools, submit } from "./shared.js";

const { StrictMode, createElement: h, useEffect, useState } = window.React;

function App() {
  const [size, setSize] = useState("M");
  const [state, setState] = useState({ to: "self", amount: "100" });
  useEffect(() => {
    const controller = new AbortController();
    registerTools(setSize, controller.signal);
    return () => controller.abort();
  }, []);
  const field = (name, toolparamdescription) => {
    const onChange = (event) => setState({ ...state, [name]: event.target.value });
    return h("input", { name, toolparamdescription, value: state[name], onChange });
  };
  return h(
    "form",
    { ...FORM, onSubmit: (event) => submit(event.nativeEvent, state) },
    field("to", "Empfänger"),
    field("amount", "Betrag"),
    h("button", null, "Senden"),
    h("output", null, `${size} ${state.to}`),
  );
}

window.ReactDOM.createRoot(document.querySelector("#app")).render(h(StrictMode, null, h(App)));
