// Fast Refresh must be in place before React DOM loads.
import Refresh from "./refresh.js";
import { createElement, StrictMode, useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { useTool } from "webmcp-kit/react";
import { z } from "zod";

const problems = [];
console.error = (...parts) => problems.push(parts.join(" "));
addEventListener("unhandledrejection", ({ reason }) => problems.push(`${reason}`));

let registrations = 0;
const { modelContext } = document;
const register = modelContext.registerTool.bind(modelContext);
modelContext.registerTool = (...args) => (registrations++, register(...args));

/** One version of a component, as a dev server would load it after an edit. */
function loadCounter(description, factor) {
  function Counter({ enabled, title }) {
    const [count, setCount] = useState(0);
    const execute = ({ by }) => {
      flushSync(() => setCount(count + by * factor));
      return { before: count };
    };
    useTool({ name: "count", title, description, inputSchema: z.object({ by: z.int() }), execute }, { enabled });
    return count;
  }
  Refresh.register(Counter, "Counter");
  return Counter;
}

const Counter = loadCounter("Count up.", 1);
const root = createRoot(document.querySelector("main"));

globalThis.library = {
  problems,
  registrations: () => registrations,
  render: (props) => flushSync(() => root.render(createElement(StrictMode, null, props && createElement(Counter, props)))),
  hotReload(description, factor) {
    loadCounter(description, factor);
    Refresh.performReactRefresh();
  },
};
