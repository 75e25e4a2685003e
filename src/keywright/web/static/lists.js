// Typed lists, read by the server so that the page has the same grammar as flags and files.

import { call } from "./api.js";

const MOST_REMEMBERED = 50;
const read = new Map();

/** The list's `items`, the same as `keywords` with their positions, and a `note` of what was left out. */
export async function readList(text) {
  if (!text.trim()) return { items: [], keywords: [] };
  if (read.size > MOST_REMEMBERED) read.clear();
  const list = read.get(text) ?? (await call("api/page/list", { text }));
  read.set(text, list);
  return list;
}
