// Records in the browser's own database. A long text is stored once, however many records hold it.

export const VERSION = 1; // of the database, its records and an export

const LONG = 400;

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** JSON in which each long string is replaced by its place in `texts`. */
export function pack(value) {
  const places = new Map();
  const json = JSON.stringify(value, (_, item) => {
    if (typeof item !== "string" || item.length < LONG) return item;
    if (!places.has(item)) places.set(item, places.size);
    return { $text: places.get(item) };
  });
  return { json, texts: [...places.keys()] };
}

export const unpack = (json, texts) => JSON.parse(json, (_, item) => texts[item?.$text] ?? item);

let opened;

function open() {
  const request = indexedDB.open("keywright", VERSION);
  request.onupgradeneeded = ({ target: { result } }) => {
    result.createObjectStore("records", { keyPath: "id" }).createIndex("texts", "texts", { multiEntry: true });
    result.createObjectStore("texts", { keyPath: "id", autoIncrement: true }).createIndex("length", "length");
  };
  return done(request).then((database) => Object.assign(database, { onversionchange: () => database.close() }));
}

async function transact(mode, work) {
  const transaction = (await (opened ??= open())).transaction(["records", "texts"], mode);
  const finished = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const working = work(transaction.objectStore("records"), transaction.objectStore("texts"));
  return (await Promise.all([working, finished]))[0];
}

export const readAll = () =>
  transact("readonly", async (records, texts) => {
    const byId = new Map((await done(texts.getAll())).map(({ id, text }) => [id, text]));
    return (await done(records.getAll())).map((kept) => unpack(kept.json, kept.texts.map((id) => byId.get(id))));
  });

/** Store the records `saved` and delete the ids `removed`, all or none. */
export function write(saved, removed) {
  const packed = saved.map((record) => ({ id: record.id, ...pack(record) }));
  return transact("readwrite", async (records, texts) => {
    const before = await Promise.all([...packed.map(({ id }) => id), ...removed].map((id) => done(records.get(id))));
    for (const record of packed) {
      const ids = [];
      for (const text of record.texts) {
        const same = (await done(texts.index("length").getAll(text.length))).find((kept) => kept.text === text);
        ids.push(same?.id ?? (await done(texts.add({ text, length: text.length }))));
      }
      records.put({ ...record, texts: ids });
    }
    for (const id of removed) records.delete(id);
    for (const id of new Set(before.flatMap((record) => record?.texts ?? []))) {
      if (!(await done(records.index("texts").count(id)))) texts.delete(id);
    }
  });
}
