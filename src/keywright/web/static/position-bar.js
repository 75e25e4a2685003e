// The bar that stands for the text. A position is [low, high] in percent, or null for anywhere.

import { find, followPointer, setVariables } from "./dom.js";

const STEP = 5;
const WIDTH = 10;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const snap = (percent) => Math.round(percent / STEP) * STEP;

export function startingAt(low, width = WIDTH) {
  const start = clamp(low, 0, 100 - width);
  return [start, start + width];
}

export const describe = (position) => (position ? `${position[0]}–${position[1]}%` : "anywhere");

export class PositionBar {
  position = null;

  constructor(bar, onChange) {
    this.bar = bar;
    this.onChange = onChange;
    bar.addEventListener("keydown", (event) => this.#press(event));
    bar.addEventListener("pointerdown", (event) => event.button === 0 && this.#drag(event));
  }

  set(position) {
    this.position = position;
    const [low, high] = position ?? [0, 100];
    setVariables(find(".window", this.bar), { low, high });
    this.bar.setAttribute("aria-valuenow", low);
    this.bar.setAttribute("aria-valuetext", describe(position));
    this.onChange();
  }

  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const [low, high] = this.position ?? startingAt(45);
    const step = { ArrowLeft: -STEP, ArrowDown: -STEP, ArrowRight: STEP, ArrowUp: STEP }[event.key];
    const start = { Home: 0, End: 100, PageDown: low - 20, PageUp: low + 20 }[event.key];
    if (step && event.shiftKey) this.set(startingAt(low, clamp(high - low + step, STEP, 100)));
    else if (step) this.set(startingAt(low + step, high - low));
    else if (start !== undefined) this.set(startingAt(start, high - low));
    else if (event.key === "Delete" || event.key === "Backspace") this.set(null);
    else return;
    event.preventDefault();
  }

  #drag(down) {
    const { left, width } = this.bar.getBoundingClientRect();
    const percent = (event) => (100 * (event.clientX - left)) / width;
    const before = this.position;
    const [low, high] = before ?? [0, WIDTH];
    const moved = (event) => snap(percent(event) - percent(down));
    const follow = {
      "edge low": (event) => [clamp(low + moved(event), 0, Math.max(high - STEP, low)), high],
      "edge high": (event) => [low, clamp(high + moved(event), Math.min(low + STEP, high), 100)],
      window: (event) => startingAt(low + moved(event), high - low),
      bar: (event) => startingAt(snap(percent(event) - (high - low) / 2), high - low),
    }[down.target.className];
    const move = (event) => this.set(follow(event));
    // A finger that turns out to be scrolling the page must not have moved the keyword.
    this.bar.onpointercancel = () => this.set(before);
    move(down);
    followPointer(this.bar, down, move);
  }
}
