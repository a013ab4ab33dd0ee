import { $, highlight } from "./dom.js";

// The form's attributes make it a tool. A script is needed only to answer without leaving the page.
const form = $("#newsletter");

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { email, frequency } = Object.fromEntries(new FormData(form));
  $("output", form).value = `${email} gets our ${frequency} letter.`;
  highlight(form);
  if (event.agentInvoked) event.respondWith(Promise.resolve({ subscribed: true, email, frequency }));
});
