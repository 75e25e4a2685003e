// Keywords offered from the form's document or facts.

import { call } from "./api.js";
import { button, element, find } from "./dom.js";

const TYPING_PAUSE_MS = 500;

export function offerKeywords(form) {
  const row = find("#suggestions");
  let [source, found, pause] = ["", [], 0];

  function show() {
    const listed = form.keywords.read().map(({ text }) => text.toLowerCase());
    const offers = found.filter((text) => !listed.includes(text.toLowerCase())).map((text, place) => {
      const offer = button("chip", text, () => {
        form.keywords.add([{ text, position: null }]);
        show();
        (row.querySelectorAll("button")[place] ?? find("#new-keyword")).focus();
      });
      offer.setAttribute("aria-label", `Add ${text}`);
      return offer;
    });
    const parts = offers.length ? [element("small", "", "From the source"), ...offers] : [];
    if (row.textContent !== parts.map((part) => part.textContent).join("")) row.replaceChildren(...parts);
  }

  async function look(text) {
    const keywords = await call("api/page/suggest", { text }).catch(() => []); // the form's check says why
    if (text === source) found = keywords;
    show();
  }

  form.addEventListener("change", () => {
    const values = form.shownValues();
    const text = (values.document ?? values.facts ?? "").trim();
    if (text !== source) {
      [source, found] = [text, []];
      clearTimeout(pause);
      if (text) pause = setTimeout(() => look(text), TYPING_PAUSE_MS);
    }
    show();
  });
}
