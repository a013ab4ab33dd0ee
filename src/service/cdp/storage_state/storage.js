// Reads and restores the storage of a page's origin, in Playwright's format. No script of the page's runs beside it.

/** IndexedDB is often a cache too, which a session can do without. */
const MAX_DATABASE_CHARS = 4 << 20;
/** @type {Record<string, Foreign>} */
const ARRAYS = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};
/** @type {Record<string, unknown>} */
const CONSTANTS = { undefined, null: null, NaN, Infinity, "-Infinity": -Infinity, "-0": -0 };

export async function read() {
  /** @type {string[]} */
  const leftOut = [];
  const items = Array.from({ length: localStorage.length }, (_, at) => localStorage.key(at) ?? "").sort();
  const databases = [];
  for (const { name = "" } of await indexedDB.databases()) {
    try {
      databases.push(await readDatabase(name));
    } catch (/** @type {Foreign} */ error) {
      leftOut.push(`The IndexedDB database "${name}" of ${origin} was left out: ${error.message}.`);
    }
  }
  if (sessionStorage.length > 0) leftOut.push(`The sessionStorage of ${origin} was left out: the format has none.`);
  const storage = {
    origin,
    localStorage: items.map((name) => ({ name, value: localStorage.getItem(name) })),
    indexedDB: databases,
  };
  return JSON.stringify({ storage, leftOut });
}

/** @param {string} json */
export async function restore(json) {
  const storage = JSON.parse(json);
  // The browser may have gone to https in place of http.
  if (storage.origin !== origin) return;
  localStorage.clear();
  for (const { name, value } of storage.localStorage) localStorage.setItem(name, value);
  for (const database of storage.indexedDB ?? []) await restoreDatabase(database);
  for (const entry of storage.opfs ?? []) await restoreFile(entry);
}

/** @param {IDBRequest} request @returns {Promise<Foreign>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {string} name */
async function readDatabase(name) {
  /** @type {IDBDatabase} */
  const database = await resultOf(indexedDB.open(name));
  /** @param {IDBObjectStore | IDBIndex} owner */
  const keyPathOf = ({ keyPath }) => (Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined });
  let chars = 0;
  try {
    const stores = [];
    for (const name of database.objectStoreNames) {
      const store = database.transaction(name).objectStore(name);
      const indexes = [...store.indexNames].map((name) => {
        const index = store.index(name);
        return { name, ...keyPathOf(index), multiEntry: index.multiEntry, unique: index.unique };
      });
      const records = [];
      const request = store.openCursor();
      for (let cursor; (cursor = await resultOf(request)); cursor.continue()) {
        const record = { ...(store.keyPath === null && field("key", cursor.key)), ...field("value", cursor.value) };
        chars += JSON.stringify(record).length;
        if (chars > MAX_DATABASE_CHARS) throw new Error(`it is larger than ${MAX_DATABASE_CHARS >> 20} MiB`);
        records.push(record);
      }
      stores.push({ name, autoIncrement: store.autoIncrement, ...keyPathOf(store), indexes, records });
    }
    return { name, version: database.version, stores };
  } finally {
    database.close();
  }
}

/** @param {Foreign} saved */
async function restoreDatabase({ name, version, stores }) {
  await resultOf(indexedDB.deleteDatabase(name));
  const request = indexedDB.open(name, version);
  request.onupgradeneeded = () => {
    for (const { name, autoIncrement, keyPath, keyPathArray, indexes = [], records = [] } of stores) {
      const store = request.result.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
      for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath, index);
      for (const record of records) {
        const [value, key] = ["value", "key"].map((it) => (it in record ? record[it] : decode(record[`${it}Encoded`])));
        store.add(value, key);
      }
    }
  };
  (await resultOf(request)).close();
}

/** @param {{ path: string, type: string, base64?: string }} entry */
async function restoreFile({ path, type, base64 = "" }) {
  const folders = path.split("/");
  const name = type === "file" ? folders.pop() : undefined;
  let folder = await navigator.storage.getDirectory();
  for (const part of folders) folder = await folder.getDirectoryHandle(part, { create: true });
  if (name === undefined) return;
  const file = await (await folder.getFileHandle(name, { create: true })).createWritable();
  await file.write(bytesOf(base64));
  await file.close();
}

/** A value that JSON cannot hold goes under another name, encoded. @param {string} name @param {unknown} value */
function field(name, value) {
  const state = { seen: new Map(), isJson: true };
  const encoded = encode(value, state);
  return state.isJson ? { [name]: value } : { [`${name}Encoded`]: encoded };
}

/** @param {Foreign} value @param {{ seen: Map<unknown, number>, isJson: boolean }} state @returns {unknown} */
function encode(value, state) {
  if (typeof value === "string" || typeof value === "boolean" || (Number.isFinite(value) && !Object.is(value, -0))) {
    return value;
  }
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  state.isJson &&= ["Object", "Array", "Null"].includes(kind) && !state.seen.has(value);
  if (state.seen.has(value)) return { ref: state.seen.get(value) };

  /** @param {string} tag @param {unknown[]} parts */
  const collection = (tag, parts) => {
    state.seen.set(value, state.seen.size + 1);
    return [tag, ...parts.map((part) => encode(part, state))];
  };
  const constant = Object.keys(CONSTANTS).find((name) => Object.is(CONSTANTS[name], value));
  const array = Object.keys(ARRAYS).find((name) => ARRAYS[name].name === kind);
  if (constant) return { v: constant };
  if (array) return { ta: { b: base64Of(value.buffer, value.byteOffset, value.byteLength), k: array } };
  if (kind === "ArrayBuffer") return { ab: { b: base64Of(value) } };
  if (kind === "BigInt") return { bi: String(value) };
  if (kind === "Date") return { d: value.toJSON() };
  if (kind === "RegExp") return { r: { p: value.source, f: value.flags } };
  if (kind === "Error") return { e: { n: value.name, m: value.message, s: value.stack ?? "" } };
  if (kind === "Array") return collection("a", [...value]);
  if (kind === "Set") return collection("s", [...value]);
  if (kind === "Map") return collection("m", [...value].flat());
  if (kind === "Object") return collection("o", Object.entries(value).flat());
  throw new Error(`it holds a ${kind}, which cannot be saved`);
}

/** @param {Foreign} value @param {unknown[]} seen The collections so far, by their numbers. @returns {Foreign} */
function decode(value, seen = [undefined]) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return decodeCollection(value, seen.length, seen);
  // Earlier versions of Playwright write these two.
  if ("a" in value) return decodeCollection(["a", ...value.a], value.id, seen);
  if ("o" in value) {
    const entries = value.o.flatMap((/** @type {Foreign} */ { k, v }) => [k, v]);
    return decodeCollection(["o", ...entries], value.id, seen);
  }
  if ("ref" in value) return seen[value.ref];
  if ("v" in value) return CONSTANTS[value.v];
  if ("ta" in value) return new ARRAYS[value.ta.k](bytesOf(value.ta.b).buffer);
  if ("ab" in value) return bytesOf(value.ab.b).buffer;
  if ("bi" in value) return BigInt(value.bi);
  if ("d" in value) return new Date(value.d ?? NaN);
  if ("r" in value) return new RegExp(value.r.p, value.r.f);
  if ("e" in value) return Object.assign(new Error(value.e.m), { name: value.e.n, stack: value.e.s });
  throw new Error("a value has an unknown encoding");
}

/** @param {Foreign[]} encoded @param {number} id @param {unknown[]} seen */
function decodeCollection([tag, ...encoded], id, seen) {
  /** @type {Foreign} */
  const collection = (seen[id] = { a: [], s: new Set(), m: new Map(), o: {} }[/** @type {"a"} */ (tag)]);
  const parts = encoded.map((part) => decode(part, seen));
  for (let at = 0; at < parts.length; at++) {
    if (tag === "a") collection.push(parts[at]);
    else if (tag === "s") collection.add(parts[at]);
    else if (tag === "m") collection.set(parts[at], parts[++at]);
    else collection[parts[at]] = parts[++at];
  }
  return collection;
}

/** @param {ArrayBuffer} buffer @param {number} [start] @param {number} [length] */
function base64Of(buffer, start, length) {
  return /** @type {Foreign} */ (new Uint8Array(buffer, start, length)).toBase64();
}

/** @param {string} base64 @returns {Uint8Array<ArrayBuffer>} */
function bytesOf(base64) {
  return /** @type {Foreign} */ (Uint8Array).fromBase64(base64);
}
