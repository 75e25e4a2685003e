// Choosing how much of a draft to keep.

import { find } from "./dom.js";

export function offerOpening(sheet, words, onChosen) {
  const keep = find(".keep", sheet);
  const panel = find(".cutting", sheet);
  const slider = find("input", panel);
  const kept = () => words.slice(0, slider.valueAsNumber);
  keep.hidden = words.length < 2;
  slider.max = words.length - 1;

  function show(count = slider.value) {
    slider.value = count;
    const { length } = kept();
    words.forEach((word, index) => word.classList.toggle("dropped", !panel.hidden && index >= length));
    find(".kept-count", panel).textContent = `Keeping ${length} of ${words.length} words. Click the last one to keep.`;
    slider.setAttribute("aria-valuetext", `${length}, up to ${kept().at(-1).textContent}`);
  }

  function toggle(open) {
    panel.hidden = !open;
    find(".actions", sheet).hidden = open;
    sheet.classList.toggle("being-cut", open);
    const firstSentence = words.findIndex((word) => /[.!?…]["'”’)]*$/.test(word.textContent)) + 1;
    show(firstSentence && firstSentence < words.length ? firstSentence : words.length >> 1);
    (open ? slider : keep).focus();
  }

  function rewrite() {
    const opening = kept().map((word) => word.textContent).join("");
    toggle(false);
    onChosen(opening);
  }

  keep.addEventListener("click", () => toggle(true));
  slider.addEventListener("input", () => show());
  slider.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
    rewrite();
  });
  find(".rewrite", panel).addEventListener("click", rewrite);
  find(".cancel", panel).addEventListener("click", () => toggle(false));
  sheet.addEventListener("keydown", (event) => event.key === "Escape" && !panel.hidden && toggle(false));
  words.forEach((word, index) => word.addEventListener("click", () => panel.hidden || show(index + 1)));
}
