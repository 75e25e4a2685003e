// A draft's text, with its keywords marked.

import { element, setVariables } from "./dom.js";

const isWord = (chunk) => /[\p{L}\p{N}]/u.test(chunk);

/**
 * A span for each word, with the spacing and loose punctuation before it, so that the first few make an opening.
 * The server's offsets count code points, and so does spreading a string.
 */
export function wordSpans({ text, keywords }, hues) {
  const characters = [...text];
  const owners = characters.map(() => -1);
  const longestFirst = [...keywords.entries()].sort(([, a], [, b]) => b.end - b.start - (a.end - a.start));
  for (const [index, { start, end }] of longestFirst) if (start !== null) owners.fill(index, start, end);

  const spans = [];
  let start = 0;
  let end = 0;
  for (const [chunk] of text.matchAll(/\s*\S+/g)) {
    end += [...chunk].length;
    if (!isWord(chunk) && end < characters.length) continue;
    spans.push(element("span", "", ...pieces(characters.slice(start, end), owners.slice(start, end), hues)));
    start = end;
  }
  return spans;
}

function* pieces(characters, owners, hues) {
  for (let start = 0, end = 0; start < characters.length; start = end) {
    while (owners[end] === owners[start]) end++;
    const text = characters.slice(start, end).join("");
    yield owners[start] < 0 ? text : setVariables(element("mark", "tinted", text), { hue: hues[owners[start]] });
  }
}
