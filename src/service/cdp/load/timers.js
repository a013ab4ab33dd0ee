// Follows the timers of a page that we open, until its tools have settled. CDP cannot tell that one is pending.
// It runs before the page's own scripts, so the globals that it takes are the browser's.

/** @param {string} handle */
export function followTimers(handle) {
  /** What a worker, socket or database was asked cannot be followed, so its answer gets this long. */
  const ANSWER_MS = 300;
  const { Promise, Proxy, performance, requestIdleCallback, setTimeout } = window;
  const { apply, defineProperty, deleteProperty } = window.Reflect;
  const now = performance.now.bind(performance);
  /** When each timer is first due. @type {Record<string, number>} */
  const due = window.Object.create(null);
  /** @type {(() => void)[]} */
  const restores = [];
  let following = true;

  /** @param {Foreign} owner @param {string} name @param {(result: Foreign, args: Foreign[]) => void} note */
  function watch(owner, name, note) {
    const original = owner?.[name];
    if (!original) return;
    const watched = new Proxy(original, {
      apply(method, self, args) {
        const result = apply(method, self, args);
        if (following) note(result, args);
        return result;
      },
    });
    owner[name] = watched;
    restores.push(() => owner[name] === watched && (owner[name] = original));
  }

  for (const name of ["setTimeout", "setInterval"]) {
    watch(window, name, (id, args) => (due[id] = now() + (typeof args[1] === "number" ? args[1] : 0)));
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    watch(window, name, (_, args) => typeof args[0] === "number" && delete due[args[0]]);
  }
  const expectAnswer = () => void (due.answer = now() + ANSWER_MS);
  watch(window.IDBFactory?.prototype, "open", expectAnswer);
  watch(window.IDBDatabase?.prototype, "transaction", expectAnswer);
  watch(window.CacheStorage?.prototype, "open", expectAnswer);
  watch(window.WebSocket?.prototype, "send", expectAnswer);
  watch(window.Worker?.prototype, "postMessage", expectAnswer);
  watch(window.WebAssembly, "instantiate", expectAnswer);
  watch(window.WebAssembly, "instantiateStreaming", expectAnswer);

  /** @param {number} from @param {number} to */
  function isAnyDue(from, to) {
    for (const id in due) {
      if (due[id] < from) delete due[id];
      else if (due[id] <= to) return true;
    }
    return false;
  }

  const value = {
    /**
     * Resolves when the page is idle, and has run the timers that are due soon. A chain of them cannot hold it longer.
     * @param {number} soonMs
     */
    async untilIdle(soonMs) {
      const end = now() + soonMs;
      let from;
      do {
        from = now();
        // Timers run in the order that they are due, so this one follows all that were due before it.
        await new Promise((resolve) => setTimeout(resolve, 5));
        await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 250 }));
      } while (isAnyDue(from, end));
    },
    stop() {
      following = false;
      deleteProperty(window, handle);
      for (let at = 0; at < restores.length; at++) restores[at]();
    },
  };
  defineProperty(window, handle, { value, configurable: true });
}
