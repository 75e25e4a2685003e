// How a spreadsheet is kept: a "table" holds the file and its outline, a "filling" the settings for one of its columns,
// and a "row" the text of one cell. A row's `key` tells which request its text answers.

import { call, callForFile } from "./api.js";
import { download } from "./exports.js";
import { listed } from "./form-values.js";
import { childrenOf, everything, kept, newId, remove, save } from "./work.js";

const VERSION = 2; // the first had no number, and took its settings from the form
const TYPED = ["prompt", "words", "min_chars", "max_chars", "headline", "items", "form", "each", "end", "level", "language", "avoid"];

export const fillingsOf = (table) =>
  childrenOf(table).filter(({ kind }) => kind === "filling").sort((a, b) => a.created - b.created);

export const lastChosen = (table) => fillingsOf(table).reduce((a, b) => (b.chosen > a.chosen ? b : a));

export function fillingRecord(table, settings) {
  const [id, now] = [`${table.id}/into/${settings.into}`, Date.now()];
  return { id, kind: "filling", parent: table.id, created: now, chosen: now, settings };
}

/** The record of a cell, which is new and unsaved if it has none yet. */
export function cellOf(filling, number) {
  const id = `${filling.id}/${number}`;
  return kept(id) ?? { id, kind: "row", parent: filling.parent, filling: filling.id, number, text: "" };
}

export const hasText = ({ text }) => Boolean(text?.trim());

export const isEdited = (cell) => hasText(cell) && cell.text !== cell.results?.[0].text;

export const cellsOf = (filling) => everything().filter((cell) => cell.filling === filling.id);

export const textsOf = (filling) => cellsOf(filling).filter(hasText);

/** Each row that has something to write about, by its number, with its `request`, `key` and perhaps `error`. */
export async function readRequests({ file }, { settings }, signal) {
  const rows = await call("api/page/table-requests", { file, settings }, signal);
  return new Map(rows.map((row) => [row.number, row]));
}

/** The records of a dropped file. It takes over the settings and texts of the earlier table that is most like it. */
export async function newTable(file) {
  const outline = await call("api/page/table", { file });
  const table = { id: newId(), kind: "table", version: VERSION, created: Date.now(), file, outline };
  const tables = everything().filter(({ kind }) => kind === "table");
  await Promise.allSettled(tables.map(upgrade));
  const earlier = mostAlike(outline, tables.filter(({ version }) => version));
  if (!earlier) return [table, fillingRecord(table, outline.guess)];
  const records = [table];
  for (const { settings, created, chosen, id } of fillingsOf(earlier)) {
    const filling = { ...fillingRecord(table, structuredClone(settings)), created, chosen };
    const identities = new Map(earlier.outline.rows.map(({ number, identity }) => [number, identity]));
    const cells = textsOf({ id }).map((cell) => ({ ...cell, identity: identities.get(cell.number) }));
    records.push(filling, ...(await placed(table, filling, cells)).values());
  }
  return records;
}

function mostAlike({ columns, rows }, tables) {
  const identities = new Set(rows.map(({ identity }) => identity));
  const likeness = ({ outline }) => {
    const shared = outline.columns.filter((name) => columns.includes(name)).length;
    if (shared <= Math.max(columns.length, outline.columns.length) / 2) return 0;
    return 1 + outline.rows.filter(({ identity }) => identities.has(identity)).length;
  };
  const alike = tables.map((table) => [likeness(table), table]).filter(([score]) => score);
  return alike.sort(([a, first], [b, second]) => b - a || second.created - first.created)[0]?.[1];
}

/** By each of the `cells` that belongs to a row of this table, its record there. */
async function placed(table, filling, cells) {
  const requests = await readRequests(table, filling).catch(() => new Map());
  const [records, taken] = [new Map(), new Set()];
  const rows = table.outline.rows.map((row) => ({ ...row, key: requests.get(row.number)?.key }));
  for (const mark of ["identity", "key"]) {
    const unplaced = Map.groupBy(cells.filter((cell) => cell[mark] && !records.has(cell)), (cell) => cell[mark]);
    for (const row of rows.filter(({ number }) => !taken.has(number))) {
      const cell = unplaced.get(row[mark])?.shift();
      if (!cell) continue;
      const { text, key, results, earlier, tested } = cell;
      records.set(cell, { ...cellOf(filling, row.number), text, key, results, earlier, tested });
      taken.add(row.number);
    }
  }
  return records;
}

/** Bring a table of the first version to today's. Its rows were listed in order, and kept by their keys. */
export async function upgrade(table) {
  if (table.version) return;
  const { file, defaults, reading } = table;
  const outline = await call("api/page/table", { file });
  const keywords = defaults.keywords.map(({ text, position }) => text + (position ? `@${position.join("-")}` : ""));
  const { typed, rules } = settingsFrom(defaults);
  Object.assign(rules, { keywords, facts: defaults.facts });
  const into = outline.columns.some((name) => /^text$/i.test(name)) ? "New text" : "Text";
  const settings = { into, task: defaults.task, sources: [], keywords_column: "", by_name: true, typed, rules };
  const filling = fillingRecord(table, settings);
  const identities = new Map(reading?.rows.map(({ key }, place) => [key, outline.rows[place]?.identity]));
  const written = childrenOf(table).filter(({ results }) => results);
  const cells = written.map((cell) => ({ ...cell, text: cell.results[0].text, identity: identities.get(cell.key) }));
  const records = await placed({ file, outline }, filling, cells);
  if (table.version) return; // by another call, meanwhile
  const upgraded = Object.assign(table, { version: VERSION, outline, defaults: undefined, reading: undefined });
  await save(upgraded, filling, ...records.values());
  remove(...records.keys());
}

/** A request's rules as a filling has them: those that it has boxes for, and the rest. */
export function settingsFrom({ task, keywords, document, text, facts, n, ...request }) {
  const given = Object.entries(request).filter(([, value]) => value !== undefined);
  const asTyped = (name, value) => {
    if (name === "avoid") return listed(value);
    return value === true || [value].flat().join("-");
  };
  const typed = given.filter(([name]) => TYPED.includes(name)).map(([name, value]) => [name, asTyped(name, value)]);
  const rules = given.filter(([name]) => !TYPED.includes(name));
  return { typed: Object.fromEntries(typed), rules: Object.fromEntries(rules) };
}

/** Download the file itself, with the texts of every column. */
export async function downloadFilled(table) {
  await upgrade(table);
  const byNumber = (filling) => Object.fromEntries(textsOf(filling).map(({ number, text }) => [number, text]));
  const filled = fillingsOf(table).filter((filling) => textsOf(filling).length);
  const texts = Object.fromEntries(filled.map((filling) => [filling.settings.into, byNumber(filling)]));
  const isFit = ({ task, sources }) => task === "fit" && sources.length === 1;
  const fits = filled.map(({ settings }) => settings).filter(isFit);
  const fitted_from = Object.fromEntries(fits.map(({ into, sources }) => [into, sources[0]]));
  const content = await callForFile("api/page/table-filled", { file: table.file, texts, fitted_from });
  download(table.file.name.replace(/(-filled)?(\.\w+)$/, "-filled$2"), content);
}

export async function downloadLog({ file }, filling, format) {
  const outcomes = cellsOf(filling).map(({ number, results, failure }) => ({ number, results, error: failure?.error }));
  const content = await callForFile("api/page/table-log", { file, settings: filling.settings, outcomes, format });
  download(file.name.replace(/\.\w+$/, `-log.${format}`), content);
}
