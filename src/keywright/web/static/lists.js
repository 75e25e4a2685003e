// Typed lists, read by the server so that the page has the same grammar as flags and files.

import { call } from "./api.js";

const MOST_REMEMBERED = 50;
const read = new Map();

/** The list's `items`, the same as `keywords` with their positions, and a `note` of what was left out.
 * A list of `known` words may be longer, and has only its `items`. */
export async function readList(text, known = false) {
  if (!text?.trim()) return { items: [], keywords: [] };
  if (read.size > MOST_REMEMBERED) read.clear();
  const key = `${known} ${text}`;
  const list = read.get(key) ?? (await call("api/page/list", { text, known }));
  read.set(key, list);
  return list;
}
