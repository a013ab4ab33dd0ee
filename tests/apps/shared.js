// What the apps have in common: their script tools, and their own record of every call that ran.

const record = (window.record = []);
const later = () => new Promise((resolve) => setTimeout(resolve, 5));

export const FORM = { toolname: "send", tooldescription: "Überweist Punkte. 送金します。", toolautosubmit: "" };

export function registerTools(setSize, signal) {
  const offer = (name, properties, execute) => {
    const tool = { name, description: "Für Tests. テスト用。", inputSchema: { type: "object", properties }, execute };
    document.modelContext.registerTool(tool, { signal });
  };
  offer("set_size", { größe: { type: "string", description: "Größe, à volonté" } }, (input) =>
    later().then(() => {
      setSize(input.größe);
      const output = { 選択: input.größe };
      record.push({ tool: "set_size", input, output, error: null });
      return output;
    }),
  );
  offer("pay", { note: { type: "string" } }, (input) =>
    later().then(() => {
      record.push({ tool: "pay", input, output: null, error: "Error: carte refusée" });
      throw new Error("carte refusée");
    }),
  );
}

/** Takes the values from the app's state, as the fields may hold others. */
export function submit(event, state) {
  event.preventDefault();
  const input = { to: state.to, amount: state.amount };
  const output = { sent: input };
  record.push({ tool: "send", input, output, error: null });
  event.respondWith(Promise.resolve(output));
}
