// Works as an Angular app does: its code runs in a zone, and each task of that zone ends by drawing the whole state.

import { FORM, registerTools, submit } from "./shared.js";

const state = { size: "M", to: "self", amount: "100" };
const form = document.createElement("form");
form.innerHTML = `<input name=to toolparamdescription=Empfänger><input name=amount toolparamdescription=Betrag>
  <button>Senden</button><output></output>`;
for (const [name, value] of Object.entries(FORM)) form.setAttribute(name, value);

function draw() {
  for (const name of ["to", "amount"]) form.elements[name].value = state[name];
  form.querySelector("output").textContent = `${state.size} ${state.to}`;
}

const zone = window.Zone.current.fork({
  name: "app",
  onInvokeTask(parent, _current, target, task, self, args) {
    try {
      return parent.invokeTask(target, task, self, args);
    } finally {
      draw();
    }
  },
});

zone.run(() => {
  form.addEventListener("input", ({ target }) => (state[target.name] = target.value));
  form.addEventListener("submit", (event) => submit(event, state));
  registerTools((size) => zone.run(() => setTimeout(() => (state.size = size))));
  draw();
  document.querySelector("#app").append(form);
});
