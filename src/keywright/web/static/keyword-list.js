// The ranked list of keywords, and the field that adds to it.

import { announce, counted, find, followPointer, setVariables } from "./dom.js";
import { KeywordRow } from "./keyword-row.js";
import { readList } from "./lists.js";
import { offerUndo, reporting } from "./notices.js";

export const HUES = [40, 245, 150, 315, 85, 195, 5, 280];

const WIDEST_BESIDE_BAR_PX = 200;
const ruler = document.createElement("canvas").getContext("2d");

export class KeywordList {
  #rows = [];
  #list = find("#keywords");
  #entry = find("#new-keyword");
  #adding = Promise.resolve();

  constructor(onChange) {
    this.onChange = onChange;
    find("#add-keyword").addEventListener("click", () => {
      this.commit();
      this.#entry.focus();
    });
    this.#entry.addEventListener("keydown", (event) => {
      if (!isEnter(event)) return;
      event.preventDefault();
      this.commit();
    });
    this.#entry.addEventListener("paste", reporting(async (event) => {
      const pasted = event.clipboardData.getData("text/plain");
      if (!/[\n\t]/.test(pasted.trim())) return;
      event.preventDefault(); // the field would join a column of words into one phrase
      this.addList(await readList(pasted));
    }));
    this.#list.addEventListener("input", () => this.#makeRoom());
  }

  /** The rows' keywords, in rank order. */
  read() {
    return this.#filled().map((row) => row.read());
  }

  /** With what is still being typed. */
  async readTyped() {
    const rows = this.#filled().map((row) => row.readTyped());
    const [{ keywords }, ...listed] = await Promise.all([readList(this.#entry.value), ...rows]);
    return [...listed, ...keywords];
  }

  /** The fields of the keywords that have these indexes in `readTyped()`. */
  inputsAt(indexes) {
    const filled = this.#filled();
    return indexes.map((index) => filled[index]?.input ?? this.#entry);
  }

  /** Move what is being typed into the list. If it cannot be read it stays, and the form's check says why. */
  commit() {
    const typed = this.#entry.value;
    this.#entry.value = "";
    this.#adding = this.#adding.then(async () => {
      try {
        const { keywords, note } = await readList(typed);
        if (note) return this.addList({ keywords, note });
        this.add(keywords);
        if (keywords.length) announce(`Added ${keywords.map(({ text }) => text).join(", ")}`);
      } catch {
        this.#entry.value = [typed, this.#entry.value].filter(Boolean).join(", ");
        this.onChange();
      }
    });
    return this.#adding;
  }

  addList({ keywords, note }) {
    const added = this.add(keywords);
    const leftOut = note ? ` Some was ${note}` : "";
    offerUndo(`Added ${counted(added.length, "keyword")}.${leftOut}`, () => added.forEach((row) => this.#take(row)));
  }

  replace(keywords) {
    this.#rows = [];
    this.#list.replaceChildren();
    this.add(keywords);
  }

  add(keywords, place = this.#rows.length) {
    const added = keywords.map((keyword, index) => {
      const row = new KeywordRow({ ...keyword, hue: keyword.hue ?? this.#rarestHue() }, this.onChange);
      this.#listen(row);
      this.#list.insertBefore(row.node, this.#rows[place + index]?.node ?? null);
      this.#rows.splice(place + index, 0, row);
      return row;
    });
    this.#renumber();
    return added;
  }

  #filled() {
    return this.#rows.filter((row) => row.input.value.trim());
  }

  #rarestHue() {
    const uses = HUES.map((hue) => this.#rows.filter((row) => row.hue === hue).length);
    return HUES[uses.indexOf(Math.min(...uses))];
  }

  #listen(row) {
    // The second click of a double click lands on the row that has moved up.
    find(".remove", row.node).addEventListener("click", ({ detail }) => detail > 1 || this.#remove(row));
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
    this.#take(row);
    const next = this.#rows[place];
    (next ? find(".remove", next.node) : this.#entry).focus();
    offerUndo(`Removed “${row.read().text}”.`, () => this.add([row.read()], Math.min(place, this.#rows.length)));
  }

  #take(row) {
    this.#rows = this.#rows.filter((other) => other !== row);
    row.node.remove();
    this.#renumber();
  }

  #renumber() {
    this.#rows.forEach((row, place) => row.setRank(place + 1));
    this.#makeRoom();
    this.onChange();
  }

  /** The column of words is as wide as the longest. Past a width, the bars go beneath. */
  #makeRoom() {
    if (!this.#rows.length) return;
    const { fontSize, fontFamily } = getComputedStyle(this.#rows[0].input);
    ruler.font = `${fontSize} ${fontFamily}`;
    const widest = Math.max(...this.#rows.map(({ input }) => ruler.measureText(input.value).width));
    const field = setVariables(this.#list.parentNode, { widest: `${Math.ceil(widest)}px` });
    field.classList.toggle("long-words", widest > WIDEST_BESIDE_BAR_PX);
  }
}

const isEnter = (event) => event.key === "Enter" && !event.isComposing && !event.ctrlKey && !event.metaKey;
