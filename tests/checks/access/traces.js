// Leaves a trace in every store of an origin, and finds those that are there.

export async function leave() {
  document.cookie = "script=1; max-age=1000";
  localStorage.trace = sessionStorage.trace = window.name = "1";
  history.pushState({ trace: 1 }, "");
  const bucket = await navigator.storageBuckets.open("trace");
  await Promise.all([
    // It stays open, as an app's does.
    new Promise((resolve) => (indexedDB.open("trace").onsuccess = resolve)),
    new Promise((resolve) => navigator.locks.request("trace", () => new Promise(resolve))),
    caches.open("trace").then((cache) => cache.put("/trace", new Response("1"))),
    navigator.storage.getDirectory().then((root) => root.getFileHandle("trace", { create: true })),
    bucket.caches.open("trace"),
    fetch("/cookie"),
    fetch("/cached").then((response) => response.text()),
    document.modelContext?.registerTool({ name: "trace", description: "d", execute() {} })?.catch(() => {}),
  ]);
}

export async function find() {
  const root = await navigator.storage.getDirectory();
  const found = {
    sent: await (await fetch("/sent/again")).text(),
    cookie: document.cookie,
    local: localStorage.length,
    session: sessionStorage.length,
    name: window.name,
    history: history.length > 2 || history.state,
    databases: (await indexedDB.databases()).length,
    caches: (await caches.keys()).length,
    files: (await Array.fromAsync(root.keys())).length,
    buckets: (await navigator.storageBuckets.keys()).length,
    locks: (await navigator.locks.query()).held.length,
    workers: (await navigator.serviceWorker.getRegistrations()).length,
    cached: await fetch("/cached", { cache: "only-if-cached", mode: "same-origin" }).catch(() => null),
    tool: window === top && (await document.modelContext.getTools()).some(({ name }) => name === "trace"),
  };
  return Object.keys(found).filter((key) => found[key]);
}

/** Has a frame or a popup of another origin run `leave` or `find`. */
export function elsewhere(place, origin, job) {
  const src = `${origin}/guest?${job}`;
  if (place === "popup") open(src);
  else document.documentElement.append(Object.assign(document.createElement("iframe"), { src }));
  return new Promise((resolve) => addEventListener("message", ({ data }) => resolve(data), { once: true }));
}
