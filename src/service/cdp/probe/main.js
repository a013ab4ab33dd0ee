// The probe: our one script in inspected frames. It does only what CDP cannot, and the page can forge all it says.

import { DOCUMENT, MutationObserver, NAVIGATOR, Object, Promise, Reflect, apply, attempt, define } from "./builtins.js";
import { document, freeze, keys, listenFirst, navigator, parse, startTimer } from "./builtins.js";
import { dropBinding, send, takeBinding } from "./channel.js";
import { each, includes } from "./collections.js";
import { listNative, look, native } from "./contexts.js";
import { greet, isHidden, reportFailedScript, reportIssue, survey } from "./facts.js";
import { adoptForm, armForms, auditListeners } from "./forms.js";
import { abandonAll, acknowledge, doubtGate, isAnyClosed, liftGate, nameFields, release } from "./gate.js";
import { reportHolds, setGate, withhold } from "./gate.js";
import { intercept } from "./hooks.js";
import { reportRegistered } from "./registration.js";
import { cancelCall, runNative, runPolyfilled } from "./running.js";
import { describeError } from "./values.js";

/** When to look for a polyfill that a script assigns after the page has loaded, which nothing announces. */
const LATE_LOOKS_MS = [250, 1_000, 4_000];

/**
 * @param {{binding: string, handle: string, ruledOrigins: string[]}} settings
 */
export function install({ binding, handle, ruledOrigins }) {
  // A blank document may be about to be replaced, and the browser kills a renderer whose `modelContext` connects
  // just then. The service has those that stay blank list their tools.
  const late =
    document.URL !== "about:blank" && (document.readyState !== "loading" || document.documentElement !== null);
  /** @param {boolean} missedSome Whether tools may have come while no service was listening. */
  const hello = (missedSome) => greet({ late: missedSome, closed: isAnyClosed() });
  const lookAgain = () => void attempt(() => look() && hello(false));
  let hasService = takeBinding(binding);

  /** @type {Record<string, (argument: Foreign) => unknown>} */
  const commands = {
    gate: (gate) => (setGate(gate), armForms()),
    withhold: (tool) => (withhold(tool), armForms()),
    acknowledge,
    nameFields,
    release: ({ hold, verdict }) => release(hold, verdict),
    runPolyfilled,
    runNative,
    cancel: cancelCall,
    look: lookAgain,
    list: listNative,
    survey: () => (lookAgain(), survey()),
    // The second timer follows the report of a rejection that a timer of the page's has just caused.
    idle: () => new Promise((resolve) => startTimer(() => startTimer(resolve))),
    detach: () => (abandonAll(), liftGate(), dropBinding()),
  };
  const probe = freeze({
    /** @param {string} json */
    obey(json) {
      const command = parse(json);
      const { 0: name } = keys(command);
      return commands[name](command[name]);
    },
    /** A service has attached to a frame that has the probe already, or the frame is back from the cache. */
    reconnect() {
      takeBinding(binding);
      hasService = true;
      attempt(look);
      hello(true);
      reportRegistered();
      reportHolds();
    },
    adoptForm,
    auditListeners,
    describeError,
    reportIssue,
  });
  define(window, handle, { value: probe });

  // The service alone decides what a rule means here; until it has, a frame that may be under one waits.
  const { origin } = window;
  const isUnkeyed = typeof origin !== "string" || origin === "null" || /^file:/.test(origin);
  if (isUnkeyed ? ruledOrigins.length > 0 : includes(ruledOrigins, origin)) setGate({ closed: true, except: [] });
  attempt(look);
  armForms();
  hello(late);

  listenFirst(window, "pageshow", ({ persisted }) => {
    if (!persisted) return;
    // A live service has given a restored page its binding by now, but may not have reached a cross-site frame.
    // With no service, coming back from the cache lifts the gate, as loading the page anew would.
    hasService = takeBinding(binding);
    if (!hasService && window === window.top && !isAnyClosed()) return;
    doubtGate(() => (hasService ||= takeBinding(binding)));
    armForms();
  });
  listenFirst(window, "freeze", () => send("frozen", { frozen: true }));
  listenFirst(window, "resume", () => send("frozen", { frozen: false }));
  listenFirst(window, "visibilitychange", () => send("hidden", { hidden: isHidden() }));
  listenFirst(document, "error", reportFailedScript);
  attempt(() => watchForPolyfills(lookAgain));
}

/**
 * A property that is there in advance would spoil the page's feature detection, so we look after the fact.
 * @param {() => void} lookAgain
 */
function watchForPolyfills(lookAgain) {
  /** @type {import("./hooks.js").Around} */
  const defineAndLook = (original, self, args) => {
    const result = apply(original, self, args);
    const { 0: owner, 1: key } = args;
    const isOwner = owner === document || owner === navigator || owner === DOCUMENT || owner === NAVIGATOR;
    if (isOwner && (key === "modelContext" || key?.modelContext)) lookAgain();
    return result;
  };
  intercept(Object, "defineProperty", defineAndLook);
  intercept(Object, "defineProperties", defineAndLook);
  intercept(Reflect, "defineProperty", defineAndLook);

  listenFirst(document, "load", lookAgain);
  listenFirst(window, "DOMContentLoaded", lookAgain);
  if (native || !window.isSecureContext) return;
  listenFirst(window, "load", () => each(LATE_LOOKS_MS, (delay) => startTimer(lookAgain, delay)));
  if (document.readyState !== "loading") return;
  // Its records are delivered between one script and the next.
  const parsing = new MutationObserver(lookAgain);
  parsing.observe(document, { childList: true, subtree: true });
  listenFirst(window, "DOMContentLoaded", () => parsing.disconnect());
}
