// The order that writes a draft again after its opening words, by that draft's own rules.

import { MAX_WORDS } from "./form-values.js";

const GO_ON = "Write this text again, keeping its kind, its purpose and its tone.";

export function rewriteOrder({ request, form }, text, begin) {
  const changes = { begin, ...(request.task === "fit" ? asOwnKind(request, text) : {}) };
  const { prompt: instruction, words: [shortest, longest] = [], ...typed } = changes;
  const lengths = shortest ? { shortest: `${shortest}`, longest: `${longest}` } : {};
  return {
    request: { ...request, ...changes, text: undefined, seed: undefined },
    form: { ...form, values: { ...form.values, ...typed, ...lengths, ...(instruction && { instruction }), seed: "" } },
  };
}

/** A user's own text has no instruction to follow. It is held to its source or, with none, to what it says now. */
function asOwnKind({ document, facts, prompt = GO_ON, words }, text) {
  const count = text.trim().split(/\s+/).length;
  const lengths = [0.8, 1.25].map((share) => Math.min(Math.ceil(count * share), MAX_WORDS));
  const kind = document ? { task: "summary", document } : { task: "text", prompt, facts: facts ?? text };
  return words ? kind : { ...kind, words: lengths };
}
