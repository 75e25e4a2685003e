// Spans of a text, `start` to `end`. The server counts code points, and JavaScript counts UTF-16 units.

export const codePoints = (text) => [...text].length;

/** The server's spans of `text`, in units. Those of missing keywords are left out. */
export function inUnits(text, spans = []) {
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  const found = spans.filter(({ start }) => start !== null);
  return found.map((span) => ({ ...span, start: offsets[span.start], end: offsets[span.end] }));
}

/** How many units two texts share at their start, and then at their end. */
export function sharedEnds(before, after) {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return [head, tail];
}

/** The server's spans of the text `before`, where they stand in `after`. Those that the edit touched are left out. */
export function carried(spans, before, after) {
  const [head, tail] = sharedEnds(before, after);
  const shift = after.length - before.length;
  return inUnits(before, spans).flatMap((span) => {
    if (span.end <= head) return span;
    return span.start >= before.length - tail ? { ...span, start: span.start + shift, end: span.end + shift } : [];
  });
}

/** The span that holds an offset, or ends just before it. */
export const spanAt = (spans, offset) => spans.findLast(({ start, end }) => start <= offset && offset <= end + 1);
