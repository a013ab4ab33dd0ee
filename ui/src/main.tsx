import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/surfaces.css";
import "./styles/overlays.css";

import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { subscribe } from "./api/desktop";
import { watch } from "./api/live";
import { queries } from "./api/queries";
import { App } from "./frame/App";
import { onSignal } from "./frame/signals";
import { onShortcut } from "./palette/commands";
import { attempt } from "./state/toasts";

void watch();
attempt(subscribe((signal) => attempt(onSignal(signal))));
addEventListener("keydown", onShortcut, { capture: true });

// The webview's own menu is of use only on text: elsewhere it offers Back and Reload.
addEventListener("contextmenu", (event) => {
  if (getSelection()?.isCollapsed && !(event.target as Element).closest("input, textarea, .editor"))
    event.preventDefault();
});

createRoot(document.getElementById("root")!).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
