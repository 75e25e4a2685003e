// One keyword in the list: its rank, its text and its bar.

import { element, find, fromTemplate, setVariables } from "./dom.js";
import { readList } from "./lists.js";
import { describe, PositionBar, startingAt } from "./position-bar.js";

export class KeywordRow {
  constructor({ text, position, hue, definition }, onChange) {
    this.hue = hue;
    this.listed = { text, definition };
    this.node = setVariables(fromTemplate("keyword-row"), { hue });
    this.input = find(".word", this.node);
    this.grip = find(".rank", this.node);
    this.input.value = text;

    this.bar = new PositionBar(find(".bar", this.node), () => {
      this.#label();
      onChange();
    });
    this.bar.set(position);
    find(".place", this.node).addEventListener("click", () => this.bar.set(this.bar.position ? null : startingAt(50)));
    this.input.addEventListener("input", () => this.#label());
    this.input.addEventListener("change", () => this.#settle().catch(() => {})); // the form's check says why
  }

  read() {
    const text = this.input.value.trim();
    const isAsListed = text.toLowerCase() === this.listed.text.toLowerCase(); // another word needs another definition
    const definition = isAsListed ? this.listed.definition : undefined;
    return { text, position: this.bar.position, hue: this.hue, definition };
  }

  /** With a position that is typed after its text, as in violin@50. */
  async readTyped() {
    const row = this.read();
    const { keywords } = await readList(row.text.includes("@") ? row.text : "");
    return keywords.length === 1 && keywords[0].position ? { ...row, ...keywords[0] } : row;
  }

  /** Move a typed position to the bar. */
  async #settle() {
    const typed = this.input.value;
    const { text, position } = await this.readTyped();
    if (this.input.value !== typed || text === typed) return;
    this.input.value = text;
    this.bar.set(position);
  }

  setRank(rank) {
    this.rank = rank;
    this.grip.replaceChildren(element("span", "badge", rank));
    this.#label();
  }

  #label() {
    const name = this.input.value;
    const { position } = this.bar;
    const place = find(".place", this.node);
    this.node.classList.toggle("placed", Boolean(position));
    place.textContent = describe(position);
    place.title = position ? "Let it fall anywhere" : "Give it a position";
    place.setAttribute("aria-label", `${name}, ${place.textContent}. ${place.title}`);
    this.grip.setAttribute("aria-label", `Rank ${this.rank}: ${name}`);
    this.bar.bar.setAttribute("aria-label", `Position of ${name}`);
    find(".remove", this.node).setAttribute("aria-label", `Remove ${name}`);
  }
}
