/** Gives one test a global `document`, from a property descriptor. */
export function stubDocument(t, descriptor) {
  Object.defineProperty(globalThis, "document", { configurable: true, ...descriptor });
  t.after(() => delete globalThis.document);
}

/** Collects, as text, what one test writes to a console method. */
export function captureConsole(t, method) {
  const lines = [];
  t.mock.method(console, method, (...parts) => lines.push(parts.join(" ")));
  return lines;
}
