// A finished draft: its text, where each keyword was wanted and landed, and what can be done with it.

import { copyOnClick, element, find, fromTemplate, setVariables } from "./dom.js";
import { offerOpening } from "./opening.js";
import { describe } from "./position-bar.js";
import { wordSpans } from "./prose.js";

export function draftSheet(result, { request, hues, command }, onRewrite) {
  const sheet = fromTemplate("draft");
  const title = `Draft ${result.draft}`;
  const characters = request.max_chars ? ` · ${[...result.text].length} characters` : "";
  sheet.setAttribute("aria-label", title);
  find("h2", sheet).textContent = title;
  find(".facts", sheet).textContent = `${result.words} words${characters} · seed ${result.seed}`;

  const words = wordSpans(result, hues);
  find(".prose", sheet).append(...words);
  markOpening(words, request.begin ?? "");
  result.keywords.forEach((landed, index) => showPlace(sheet, landed, request.keywords[index].position, hues[index]));
  const notes = result.draft === 1 ? result.notes : [];
  find(".notes", sheet).append(...notes.map((note) => element("li", "", note)));

  copyOnClick(find(".copy-text", sheet), result.text);
  copyOnClick(find(".copy-command", sheet), command);
  offerOpening(sheet, words, (begin) => onRewrite({ ...request, begin, seed: undefined }, hues));
  return sheet;
}

function markOpening(words, opening) {
  let left = opening.length;
  for (const word of words) if ((left -= word.textContent.length) >= 0) word.classList.add("opening");
}

function showPlace(sheet, { text, percent }, wanted, hue) {
  const map = find(".map", sheet);
  if (wanted) map.prepend(setVariables(element("span", "wanted tinted"), { hue, low: wanted[0], high: wanted[1] }));
  const pin = setVariables(element("span", "landed tinted"), { hue, at: percent });
  pin.title = text;
  map.append(pin);
  const place = ` at ${Math.floor(percent)}%${wanted ? ` (wanted ${describe(wanted)})` : ""}`;
  find(".legend", sheet).append(setVariables(element("li", "tinted", element("b", "", text), place), { hue }));
}
