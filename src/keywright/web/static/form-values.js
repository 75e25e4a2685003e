// From the values of the form's visible fields to a request.

import { readList } from "./lists.js";

export const MAX_WORDS = 1000;
const NUMBERS = ["n", "seed", "items", "min_chars", "max_chars", "min_uses", "max_uses"];
const AS_TYPED = [
  "task", "document", "facts", "text", "begin", "end", "voice", "form", "effort", "level", "language", "tense",
];

export const isForeign = (language) => Boolean(language) && language !== "en";

/** What is not a whole number is sent as typed, for the server to name. */
export function number(field) {
  const typed = field?.trim() || undefined;
  return /^\d+$/.test(typed) && Number.isSafeInteger(Number(typed)) ? Number(typed) : typed;
}

const quoted = (item) => (/[,;"]/.test(item) ? `"${item.replaceAll('"', '""')}"` : item);

/** A list as it would be typed. */
export const listed = (items) => items.map(quoted).join(", ");

export async function requestFrom(values, keywords) {
  const filled = (name) => (values[name]?.trim() ? values[name] : undefined);
  const { items } = await readList(values.avoid);
  const { items: known } = await readList(values.known, true);
  const request = {
    keywords: keywords.map(({ text, position }) => ({ text, position })),
    prompt: (filled("about") ?? filled("instruction"))?.trim(),
    words: lengths(number(values.shortest), number(values.longest)),
    per_word: values.per_word ? true : undefined,
    avoid: items.length ? items : undefined,
    known: known.length ? known : undefined,
  };
  for (const name of AS_TYPED) request[name] = filled(name);
  for (const name of NUMBERS) request[name] = number(values[name]);
  for (const [name, value] of Object.entries(values)) if (value === true) request[name] = true;
  if (isForeign(request.language)) request.inflect ??= false; // which is otherwise on by default
  return { ...request, begin: request.begin?.trim() };
}

/** One end alone leaves a tenth to spare on its other side. */
function lengths(shortest, longest) {
  if (shortest === undefined) return longest;
  if (longest !== undefined) return [shortest, longest];
  return Number.isInteger(shortest) ? [shortest, Math.min(Math.ceil((shortest * 11) / 10), MAX_WORDS)] : shortest;
}
