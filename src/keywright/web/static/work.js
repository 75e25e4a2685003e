// The user's work, kept in memory, in the database and in step with other tabs. Each change sends "work-changed".
//
// A record has an `id` and a `kind`: each tab's "form"; a "run" with its "draft"s; a "table" with its "filling"s
// and "row"s. Those that belong to another name it as their `parent`.

import { pack, readAll, unpack, VERSION, write } from "./database.js";
import { find } from "./dom.js";
import { offerUndo } from "./notices.js";

const FORMAT = "keywright-page";
const records = new Map();
const otherTabs = new BroadcastChannel("keywright");

otherTabs.onmessage = ({ data }) => apply(...data);

export { newId } from "./tabs.js";

export const kept = (id) => records.get(id);

export const everything = () => [...records.values()];

export const childrenOf = ({ id }) => everything().filter(({ parent }) => parent === id);

export const loadWork = () => readAll().then((saved) => apply(saved, []), warn);

export const save = (...saved) => change(saved, []);

export const remove = (...removed) => change([], removed.map(({ id }) => id));

/** Remove records with their children, and offer to bring them back. */
export function removeUndoably(message, ...removed) {
  const all = [...new Set([...removed, ...removed.flatMap(childrenOf)])];
  remove(...all);
  offerUndo(message, () => restore(all));
}

/** Save those that are not here. One that is may have been changed since. Returns the saved ones. */
export function restore(candidates) {
  const absent = candidates.filter(({ id }) => !records.has(id));
  save(...absent);
  return absent;
}

/** Browsers may otherwise clear a site's storage when the disk is short. */
export const askToKeep = () => navigator.storage?.persist();

export function exported() {
  const { json, texts } = pack(everything());
  return JSON.stringify({ format: FORMAT, version: VERSION, records: JSON.parse(json), texts });
}

/** The records of an export. */
export function recordsIn(name, text) {
  let file;
  try {
    file = JSON.parse(text);
  } catch {
    file = null;
  }
  if (file?.format !== FORMAT || !file.records?.every?.((record) => record?.id) || !Array.isArray(file.texts)) {
    throw new Error(`${name} is not work exported from this page; choose the file that “Export everything” saved`);
  }
  if (file.version > VERSION) throw new Error(`${name} is from a later Keywright; upgrade this one to open it`);
  return unpack(JSON.stringify(file.records), file.texts);
}

function change(saved, removed) {
  apply(saved, removed);
  otherTabs.postMessage([saved, removed]);
  return write(saved, removed).catch(warn);
}

function apply(saved, removed) {
  for (const record of saved) records.set(record.id, Object.assign(records.get(record.id) ?? record, record));
  for (const id of removed) records.delete(id);
  if (removed.length || saved.some(({ kind }) => kind !== "form")) document.dispatchEvent(new Event("work-changed"));
}

function warn(error) {
  const causes = { QuotaExceededError: "its storage is full", VersionError: "a later Keywright stored it" };
  const cause = causes[error?.name] ?? "it forbids storage";
  find("#storage-problem").textContent =
    `This browser is not keeping your work, because ${cause}. Choose “Export everything” before you close the tab.`;
}
