// Writing a column's rows, as many at once as the server can. Each is kept as it is finished, so a closed tab loses none.
// A filling's `writer` is the tab that is at it, so that no other does the same rows.

import { call, inTurn, stream } from "./api.js";
import { cellOf, hasText } from "./table-records.js";
import { isOtherTab, thisTab } from "./tabs.js";
import { kept, save } from "./work.js";

/** By the filling's id, the `rows` that wait, of which the first few have `isSent`, and what can `stop` them. */
const underWay = new Map();

/** By the filling's id, why its writing last stopped short. */
export const setbacks = new Map();

export const isWriting = (filling) => underWay.has(filling.id) || isOtherTab(filling.writer);

export const waitingRows = (filling) => underWay.get(filling.id)?.rows ?? [];

/** In whichever tab it is being written. */
export const pause = (filling) => save(Object.assign(filling, { writer: null }));

/** The rows go ahead of those that wait. */
export async function writeRows(filling, rows) {
  const waiting = new Set(waitingRows(filling).map(({ number }) => number));
  const fresh = rows.filter(({ number }) => !waiting.has(number));
  const asked = fresh.map((row) => ({ ...row, replaces: cellOf(filling, row.number).text }));
  if (!asked.length || isOtherTab(filling.writer)) return;
  if (underWay.has(filling.id)) return waitingRows(filling).splice(sent(waitingRows(filling)).length, 0, ...asked);
  const stop = new AbortController();
  underWay.set(filling.id, { rows: asked, stop });
  setbacks.delete(filling.id);
  save(Object.assign(filling, { writer: thisTab }));
  try {
    const atOnce = await call("api/page/rows-at-once", {}, stop.signal);
    while (asked.length) await inTurn(() => writeFirst(filling, asked, atOnce, stop.signal), stop.signal);
  } catch (error) {
    if (!stop.signal.aborted) setbacks.set(filling.id, `paused, with nothing lost: ${error.message}`);
  }
  underWay.delete(filling.id);
  if (kept(filling.id)?.writer === thisTab) pause(filling);
  else document.dispatchEvent(new Event("work-changed"));
}

/** Each row leaves `rows` as its outcome comes. One that was typed in while it waited is not written. */
async function writeFirst(filling, rows, count, signal) {
  const isWanted = (row) => cellOf(filling, row.number).text === row.replaces;
  rows.unshift(...rows.splice(0, count).filter(isWanted).map((row) => ({ ...row, isSent: true })));
  // The same seed would give the same text.
  const requests = sent(rows).map(({ request, replaces }) => (replaces ? { ...request, seed: undefined } : request));
  document.dispatchEvent(new Event("work-changed"));
  await stream("api/page/rows", { requests }, signal, (name, outcome) => {
    if (name !== "row") return;
    const row = rows.shift();
    save(withOutcome(cellOf(filling, row.number), row, outcome, isWanted(row)));
  });
}

const sent = (rows) => rows.filter(({ isSent }) => isSent);

/** The text that is replaced stays as the `earlier` one. Words that were typed meanwhile are not replaced. */
function withOutcome(cell, { key }, { results, error }, isWanted) {
  if (error) return { ...cell, failure: { key, error } };
  const [{ text, claims }] = results;
  const written = { text, key, results, tested: { key, text, claims } };
  if (!isWanted) return { ...cell, earlier: written };
  return { ...cell, ...written, failure: null, earlier: hasText(cell) ? wording(cell) : cell.earlier };
}

const wording = ({ text, key, results, tested }) => ({ text, key, results, tested });

/** With its text and its `earlier` one in each other's places. */
export const swapped = (cell) => ({ ...cell, ...wording(cell.earlier), earlier: wording(cell) });

document.addEventListener("work-changed", () => {
  for (const [id, { stop }] of underWay) if (kept(id)?.writer !== thisTab) stop.abort();
});
