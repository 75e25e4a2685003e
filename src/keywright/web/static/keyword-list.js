// The ranked list of keywords, and the field that adds to it.

import { announce, find, followPointer } from "./dom.js";
import { KeywordRow } from "./keyword-row.js";
import { readKeywords } from "./typed.js";

const HUES = [40, 245, 150, 315, 85, 195, 5, 280];

export class KeywordList {
  #rows = [];
  #list = find("#keywords");
  #entry = find("#new-keyword");

  constructor(onChange) {
    this.onChange = onChange;
    find("#add-keyword").addEventListener("click", () => {
      this.commit();
      this.#entry.focus();
    });
    this.#entry.addEventListener("keydown", (event) => {
      if (!isEnter(event) || !this.#entry.value.trim()) return;
      event.preventDefault();
      this.commit();
    });
    this.#entry.addEventListener("paste", (event) => {
      const pasted = event.clipboardData.getData("text/plain");
      if (!/[\n\t]/.test(pasted.trim())) return;
      event.preventDefault(); // the field would join a column of words into one phrase
      this.add(readKeywords(pasted));
    });
  }

  /** The keywords in rank order, with any that are still being typed. */
  read() {
    return [...this.#filled().map((row) => row.read()), ...readKeywords(this.#entry.value)];
  }

  /** Move what is being typed into the list. */
  commit() {
    const typed = readKeywords(this.#entry.value);
    this.#entry.value = "";
    this.add(typed);
    if (typed.length) announce(`Added ${typed.map(({ text }) => text).join(", ")}`);
  }

  replace(keywords) {
    this.#rows = [];
    this.#list.replaceChildren();
    this.#entry.value = "";
    this.add(keywords);
  }

  add(keywords) {
    for (const keyword of keywords) {
      const row = new KeywordRow({ ...keyword, hue: keyword.hue ?? this.#rarestHue() }, this.onChange);
      this.#listen(row);
      this.#rows.push(row);
      this.#list.append(row.node);
    }
    this.#renumber();
  }

  /** Show a message beside the keywords that have these indexes in `read()`, and clear the rest. */
  showClash(message, indexes) {
    const filled = this.#filled();
    const last = Math.max(...indexes);
    const beingTyped = last >= filled.length;
    const pointer = `clashes with ${beingTyped ? "the new keyword" : `“${filled[last]?.read().text}”`}`;
    for (const row of this.#rows) {
      const index = filled.indexOf(row);
      row.showClash(!indexes.includes(index) ? "" : index === last ? message : pointer);
    }
    find("#entry-clash").textContent = beingTyped ? message : "";
    this.#entry.setAttribute("aria-invalid", beingTyped);
  }

  #filled() {
    return this.#rows.filter((row) => row.input.value.trim());
  }

  #rarestHue() {
    const uses = HUES.map((hue) => this.#rows.filter((row) => row.hue === hue).length);
    return HUES[uses.indexOf(Math.min(...uses))];
  }

  #listen(row) {
    find(".remove", row.node).addEventListener("click", () => this.#remove(row));
    row.input.addEventListener("keydown", (event) => {
      if (!isEnter(event)) return;
      event.preventDefault();
      this.#entry.focus();
    });
    row.grip.addEventListener("keydown", (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      this.#move(row, this.#rows.indexOf(row) + step);
    });
    row.grip.addEventListener("pointerdown", (down) => {
      const above = (other, { clientY }) => {
        const { top, height } = other.node.getBoundingClientRect();
        return other !== row && top + height * (other.rank < row.rank ? 0.7 : 0.3) < clientY;
      };
      const move = (event) => this.#move(row, this.#rows.filter((other) => above(other, event)).length);
      row.node.classList.add("lifted");
      followPointer(row.grip, down, move, () => row.node.classList.remove("lifted"));
    });
  }

  #move(row, place) {
    const from = this.#rows.indexOf(row);
    if (place === from || !this.#rows[place]) return;
    this.#rows.splice(from, 1);
    this.#rows.splice(place, 0, row);
    // The others move around it, because a moved node loses the focus and the pointer.
    const nodes = this.#rows.map(({ node }) => node);
    row.node.before(...nodes.slice(0, place));
    row.node.after(...nodes.slice(place + 1));
    this.#renumber();
    announce(`${row.read().text} is ranked ${place + 1} of ${nodes.length}`);
  }

  #remove(row) {
    const place = this.#rows.indexOf(row);
    this.#rows.splice(place, 1);
    row.node.remove();
    const next = this.#rows[place];
    (next ? find(".remove", next.node) : this.#entry).focus();
    this.#renumber();
    announce(`Removed ${row.read().text}`);
  }

  #renumber() {
    this.#rows.forEach((row, place) => row.setRank(place + 1));
    this.onChange();
  }
}

const isEnter = (event) => event.key === "Enter" && !event.isComposing && !event.ctrlKey && !event.metaKey;
