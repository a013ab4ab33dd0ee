// The probe: our one script in inspected frames. It does only what CDP cannot, and the page can forge all it says.

import { apply, defineProperty, dropBinding, intercept, parse, send, startTimer, takeBinding } from "./channel.js";
import { cancelTool, greet, look, native, runTool } from "./contexts.js";
import { adoptForm, armForms } from "./forms.js";
import { abandonAll, acknowledge, doubtGate, isAnyClosed, release, reportHolds, setGate } from "./gate.js";
import { reportRegistered } from "./registration.js";

/** When to look for a polyfill that a script assigns after the page has loaded, which nothing announces. */
const LATE_LOOKS_MS = [250, 1_000, 4_000];

/**
 * @param {{key: string, ruledOrigins: string[]}} settings `key` names both the binding and the probe.
 */
export function install({ key, ruledOrigins }) {
  // A blank document may be about to be replaced, and the browser kills a renderer whose `modelContext` connects
  // just then. The service has those that stay blank list their tools.
  const late =
    document.URL !== "about:blank" && (document.readyState !== "loading" || document.documentElement !== null);
  /** @param {boolean} missedSome Whether tools may have come while no service was listening. */
  const hello = (missedSome) => greet({ late: missedSome, closed: isAnyClosed() });
  const lookAgain = () => void (look() && hello(false));

  /** @type {Record<string, (order: Foreign) => unknown>} */
  const orders = {
    gate: (gate) => (setGate(gate), armForms()),
    acknowledge,
    release: ({ hold, verdict }) => release(hold, verdict),
    run: runTool,
    cancel: cancelTool,
    look: lookAgain,
    detach() {
      abandonAll();
      setGate({ closed: false, except: [] });
      dropBinding();
    },
  };
  const probe = Object.freeze({
    /** @param {string} json */
    obey(json) {
      for (const [order, value] of Object.entries(parse(json))) orders[order](value);
    },
    /** A service has attached to a frame that has the probe already, or the frame is back from the cache. */
    reconnect() {
      takeBinding(key);
      look();
      hello(true);
      reportRegistered();
      reportHolds();
    },
    adoptForm,
    /** @param {Foreign} node @param {string} issue */
    reportIssue(node, issue) {
      const form = node instanceof HTMLFormElement ? node : node.form;
      /** @param {string} name */
      const attribute = (name) => (form ? Element.prototype.getAttribute.call(form, name) : null);
      // A script sets a form's attributes one at a time, and the browser complains in between.
      if (issue.startsWith("MissingTool") && attribute("toolname") && attribute("tooldescription")) return;
      const field = node === form ? null : node.name || node.cloneNode().outerHTML;
      send("formIssue", { issue, tool: attribute("toolname"), form: attribute("id") ?? attribute("action"), field });
    },
  });
  defineProperty(window, Symbol.for(key), { value: probe });

  takeBinding(key);
  // The service alone decides what a rule means here; until it has, a frame that may be under one waits.
  const hasOwnRule =
    origin === "null" || origin.startsWith("file:") ? ruledOrigins.length > 0 : ruledOrigins.includes(origin);
  if (hasOwnRule) setGate({ closed: true, except: [] });
  look();
  armForms();
  hello(late);
  watchForPolyfills(lookAgain);

  /** @param {PageTransitionEvent} event */
  const onShown = ({ persisted }) => {
    // A live service has given a restored page its binding by now, but may not have reached a cross-site frame.
    if (!persisted || !(takeBinding(key) || window !== top)) return;
    doubtGate();
    armForms();
  };
  addEventListener("pageshow", onShown, true);
  addEventListener("freeze", () => send("frozen", { frozen: true }), true);
  addEventListener("resume", () => send("frozen", { frozen: false }), true);
}

/**
 * A property that is there in advance would spoil the page's feature detection, so we look after the fact.
 * @param {() => void} lookAgain
 */
function watchForPolyfills(lookAgain) {
  const owners = [document, navigator, Document.prototype, Navigator.prototype];
  /** @type {Parameters<typeof intercept>[2]} */
  const defineAndLook = (define, self, args) => {
    const result = apply(define, self, args);
    if (owners.includes(args[0]) && (args[1] === "modelContext" || args[1]?.modelContext)) lookAgain();
    return result;
  };
  intercept(Object, "defineProperty", defineAndLook);
  intercept(Object, "defineProperties", defineAndLook);
  intercept(Reflect, "defineProperty", defineAndLook);

  document.addEventListener("load", lookAgain, true);
  addEventListener("DOMContentLoaded", lookAgain, true);
  if (native || !isSecureContext) return;
  addEventListener("load", () => LATE_LOOKS_MS.forEach((delay) => startTimer(lookAgain, delay)), true);
  if (document.readyState !== "loading") return;
  // Its records are delivered between one script and the next.
  const parsing = new MutationObserver(lookAgain);
  parsing.observe(document, { childList: true, subtree: true });
  addEventListener("DOMContentLoaded", () => parsing.disconnect(), true);
}
