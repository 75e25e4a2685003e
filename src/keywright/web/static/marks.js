// The copy of a draft that lies behind its text box, and shows its colours.

import { element, setVariables } from "./dom.js";

/** A span with a `hue` is a keyword, and one with a `look` gives that class to a sentence. */
export function paint(backdrop, text, spans) {
  const edges = [...new Set([0, text.length, ...spans.flatMap(({ start, end }) => [start, end])])];
  edges.sort((a, b) => a - b);
  const pieces = edges.slice(1).map((end, place) => {
    const over = spans.filter((span) => span.start <= edges[place] && end <= span.end);
    const [keyword] = over.filter((span) => "hue" in span).sort((a, b) => a.end - a.start - (b.end - b.start));
    const words = text.slice(edges[place], end);
    const piece = keyword ? setVariables(element("mark", "tinted", words), { hue: keyword.hue }) : words;
    return element("span", over.flatMap(({ look }) => look ?? []).join(" "), piece);
  });
  backdrop.replaceChildren(...pieces);
}
