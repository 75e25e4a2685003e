// One keyword in the list: its rank, its text, its bar and its clash.

import { element, find, fromTemplate, setVariables } from "./dom.js";
import { describe, PositionBar, startingAt } from "./position-bar.js";
import { readKeyword } from "./typed.js";

let rowsMade = 0;

export class KeywordRow {
  constructor({ text, position, hue }, onChange) {
    this.hue = hue;
    this.node = setVariables(fromTemplate("keyword-row"), { hue });
    this.input = find(".word", this.node);
    this.grip = find(".rank", this.node);
    this.problem = find(".problem", this.node);
    this.problem.id = `clash-${++rowsMade}`;
    this.input.setAttribute("aria-describedby", this.problem.id);
    this.input.value = text;

    this.bar = new PositionBar(find(".bar", this.node), () => {
      this.#label();
      onChange();
    });
    this.bar.set(position);
    find(".place", this.node).addEventListener("click", () => this.bar.set(this.bar.position ? null : startingAt(50)));
    this.input.addEventListener("input", () => this.#label());
    this.input.addEventListener("change", () => {
      const { text, position } = this.read();
      this.input.value = text;
      this.bar.set(position);
    });
  }

  read() {
    const { text, position } = readKeyword(this.input.value);
    return { text, position: position ?? this.bar.position, hue: this.hue };
  }

  setRank(rank) {
    this.rank = rank;
    this.grip.replaceChildren(element("span", "badge", rank));
    this.#label();
  }

  showClash(message) {
    this.problem.textContent = message;
    this.node.classList.toggle("clashing", Boolean(message));
    this.input.setAttribute("aria-invalid", Boolean(message));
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
