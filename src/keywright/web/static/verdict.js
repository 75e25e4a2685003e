// How a draft stands by its rules: where each keyword was wanted and landed, and each rule met or broken.

import { counted, element, find, setVariables } from "./dom.js";
import { describe } from "./position-bar.js";
import { codePoints } from "./spans.js";
import { inPageWords } from "./wording.js";

// By the names that faults have: a rule's label, and whether a request sets it.
const RULES = {
  length: ["Length", ({ words }) => words],
  keyword: ["Keywords", ({ keywords }) => keywords.length],
  position: ["Positions", ({ keywords }) => keywords.some(({ position }) => position)],
  order: ["Order", ({ ordered }) => ordered],
  uses: ["Uses", ({ min_uses, max_uses }) => min_uses || max_uses],
  avoid: ["Avoided words", ({ avoid }) => avoid],
  level: ["Level", ({ level }) => level],
  known: ["Known words", ({ known }) => known],
  tense: ["Tense", ({ tense }) => tense],
  characters: ["Characters", ({ min_chars, max_chars }) => min_chars || max_chars],
  items: ["Items", ({ items, per_word }) => items || per_word],
  message: ["Greeting and sign-off", ({ form }) => form === "message"],
  end: ["Closing words", ({ end }) => end],
  headline: ["Headline", ({ headline }) => headline],
  ending: ["Whole characters", () => false],
  source: ["Names and numbers", (request) => sourceOf(request)],
};

/** What a request's sentences are tested against, if anything. */
export const sourceOf = ({ document, facts, allow_new }) => (allow_new ? undefined : (document ?? facts));

/** What a run's drafts are judged by. An opening is the user's to change. */
export const rulesOf = ({ request }) => ({ ...request, begin: undefined });

export const doubtOf = ({ start, end }, text) => `the source does not support "${text.slice(start, end)}"`;

export function showPlaces(sheet, { text, items, words, keywords }, request, hues) {
  const sizes = (request.each && items ? items : [text]).map((part) => codePoints(part.trim().normalize()));
  const [least, most] = [Math.min(...sizes), Math.max(...sizes)];
  const size = `${least < most ? `${least} to ` : ""}${counted(most, "character")}${sizes.length > 1 ? " each" : ""}`;
  const characters = request.min_chars || request.max_chars ? ` · ${size}` : "";
  find(".facts", sheet).textContent = counted(words, "word") + characters;
  const [bands, pins, legend] = [[], [], []];
  keywords.forEach(({ text, percent }, index) => {
    const [hue, wanted] = [hues[index], request.keywords[index].position];
    if (wanted) bands.push(setVariables(element("span", "wanted tinted"), { hue, low: wanted[0], high: wanted[1] }));
    if (percent !== null) pins.push(setVariables(element("span", "landed tinted"), { hue, at: percent }));
    const place = percent === null ? " is missing" : ` at ${Math.floor(percent)}%`;
    const said = place + (wanted ? ` (wanted ${describe(wanted)})` : "");
    legend.push(setVariables(element("li", "tinted", element("b", "", text), said), { hue }));
  });
  find(".map", sheet).replaceChildren(...bands, ...pins);
  find(".legend", sheet).replaceChildren(...legend);
}

/** `truth` is "met", "broken" or "untested", for a text with a source. `problems` are shown with the faults. */
export function showRules(sheet, { faults }, request, truth, problems) {
  const broken = faults.map(({ rule }) => rule);
  const names = new Set([...Object.keys(RULES).filter((name) => RULES[name][1](request)), ...broken]);
  const states = [...names].map((name) => [RULES[name]?.[0] ?? name, broken.includes(name) ? "broken" : "met"]);
  if (truth) states.push(["True to the source", truth]);
  const item = ([label, state]) => element("li", state, label, element("span", "unseen", `: ${state}`));
  find(".rules", sheet).replaceChildren(...states.map(item));

  const messages = [...faults.map(({ message }) => message), ...problems].map(inPageWords);
  const list = find(".faults", sheet);
  if (list.textContent === messages.join("")) return; // a screen reader would say them again
  list.replaceChildren(...messages.map((message) => element("li", "problem", message)));
}
