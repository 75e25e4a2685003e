// Reading lists and keywords as they are typed on the command line.

import { startingAt } from "./position-bar.js";

const NAMED_POSITIONS = { start: [0, 20], middle: [40, 60], end: [80, 100] };
const PLACED = /^(.*\S)\s*@(?:(start|middle|end)|(\d{1,3})(?:-(\d{1,3}))?)$/;
// Commas part the items, but not inside quotes or inside a number such as 5,000.
const ITEM = /\s*(?:["“]([^"”\n]+)["”](@\S+?)?\s*(?=[,\n\t]|$)|((?:\d,(?=\d)|[^,\n\t])+))/g;

export function splitList(typed) {
  const items = [...typed.matchAll(ITEM)].map(([, quoted, place = "", plain]) => (plain ?? quoted + place).trim());
  return items.filter(Boolean);
}

/** "violin@50" is a keyword with its position; anything that is no position stays part of the text. */
export function readKeyword(typed) {
  const [, text, name, from, to] = typed.trim().match(PLACED) ?? [];
  if (name) return { text, position: NAMED_POSITIONS[name] };
  if (from && !to && Number(from) <= 100) return { text, position: startingAt(Number(from)) };
  if (Number(from) < Number(to) && Number(to) <= 100) return { text, position: [Number(from), Number(to)] };
  return { text: typed.trim(), position: null };
}

/** A position also ends a keyword, so "lighthouse@10 violin@50" is two. */
export function readKeywords(typed) {
  return splitList(typed.replace(/(@(?:start|middle|end|\d+(?:-\d+)?)) +/g, "$1\n")).map(readKeyword);
}
