// A row of a spreadsheet: its text, edited in place and checked against the row's rules.

import { button, counted, element } from "./dom.js";
import { copy } from "./exports.js";
import { Reviewer } from "./reviewer.js";
import { inUnits } from "./spans.js";
import { cellOf, hasText, isEdited } from "./table-records.js";
import { swapped, waitingRows } from "./table-writing.js";
import { isOtherTab } from "./tabs.js";
import { doubtOf, rulesOf, showRules, sourceOf } from "./verdict.js";
import { inPageWords } from "./wording.js";
import { save } from "./work.js";

/** Why the row has no text from its present request, if that is known. `asked` is the row as the server read it. */
export function errorOf(cell, asked) {
  if (isEdited(cell)) return "";
  return asked?.error ?? (asked && cell.failure?.key === asked.key ? cell.failure.error : "");
}

export const isOutdated = (cell, asked) => hasText(cell) && !isEdited(cell) && asked && cell.key !== asked.key;

/** What a `Reviewer` fills in. Only the test against the source, which takes a model's time, is stored. */
class Findings {
  #verdict = {};

  constructor(view, key) {
    Object.assign(this, { view, key });
  }

  get text() {
    return this.view.cell.text;
  }

  get verdict() {
    return this.#verdict;
  }

  set verdict(verdict) {
    this.#verdict = verdict;
    this.view.show();
  }

  get tested() {
    const { tested } = this.view.cell;
    return tested?.key === this.key ? tested : null;
  }

  set tested(tested) {
    if (this.view.node.isConnected) save({ ...this.view.cell, tested: { ...tested, key: this.key } });
  }
}

export class RowView {
  #box = Object.assign(element("textarea", "prose"), { dir: "auto", rows: 1 });
  #state = element("span", "state");
  #keywords = element("p", "hint wanted-keywords");
  #problem = element("p", "problem failure");
  #checks = element("div", "checks", element("ul", "rules"), element("ul", "faults"));
  #source = element("details", "source", element("summary", "", "Written from"), element("p"));
  #write = button("quiet", "", () => this.write());
  #swap = button("quiet", "Other text", () => save(swapped(this.cell)));
  #copy = button("quiet", "Copy", () => copy(this.cell.text));
  #reviewer = null;

  /** `record` is the row in the table's outline, with an `id`. `write()` has it written. */
  constructor(record, filling, write) {
    Object.assign(this, { record, filling, write });
    const name = [`Row ${record.number}`, record.label].filter(Boolean).join(" · ");
    const header = element("header", "", element("h3", "", name), this.#state);
    const footer = element("footer", "", this.#source, this.#swap, this.#write, this.#copy);
    this.node = element("li", "row", header, this.#keywords, this.#box, this.#problem, this.#checks, footer);
    this.#box.setAttribute("aria-label", name);
    this.#swap.title = "Change places with the text that this row had before";
    this.#checks.lastChild.setAttribute("aria-live", "polite");
    this.#box.addEventListener("focus", () => this.#check());
    this.#box.addEventListener("input", () => save({ ...this.cell, text: this.#box.value }));
  }

  get cell() {
    return cellOf(this.filling, this.record.number);
  }

  update(asked) {
    if (asked?.key !== this.asked?.key) this.#reviewer = null;
    this.asked = asked;
    const { text } = this.cell;
    const isBehind = this.#reviewer ? text !== this.checked : isEdited(this.cell);
    if (isBehind) this.#check();
    this.show();
  }

  #check() {
    const { asked, cell } = this;
    this.checked = cell.text;
    if (!asked?.request || !hasText(cell)) return;
    this.#reviewer ??= new Reviewer(new Findings(this, asked.key), rulesOf(asked), () => this.show());
    this.#reviewer.refresh();
  }

  show() {
    const { asked, cell, filling } = this;
    const waiting = waitingRows(filling).find(({ number }) => number === cell.number);
    const [error, source] = [errorOf(cell, asked), asked?.request?.facts ?? asked?.request?.document];
    if (this.#box.value !== cell.text) this.#box.value = cell.text;
    this.#box.placeholder = error ? "The cell stays as it is, unless you type here" : "Not written yet";
    this.#state.textContent = waiting?.isSent ? "Writing…" : this.#standing(waiting);
    this.#problem.textContent = inPageWords(error);
    const keywords = asked?.request?.keywords.map(({ text }) => text).join(", ");
    this.#keywords.textContent = keywords ? `Keywords: ${keywords}` : "";
    this.#source.hidden = !source;
    this.#source.lastChild.textContent = source ?? "";
    this.#write.textContent = hasText(cell) ? "Write again" : "Write";
    this.#write.hidden = !asked || Boolean(asked.error);
    this.#write.disabled = Boolean(waiting) || isOtherTab(filling.writer);
    this.#swap.hidden = !cell.earlier;
    this.#copy.hidden = !hasText(cell);
    this.#showChecks();
  }

  #standing(isWaiting) {
    const { asked, cell } = this;
    if (isWaiting) return "Waiting";
    if (isOutdated(cell, asked)) return "Written before the row or its settings changed";
    if (!hasText(cell)) return "";
    const { text, words } = this.#reviewer?.draft.verdict ?? {};
    if (!isEdited(cell)) return counted(cell.results[0].words, "word");
    return text === undefined ? "Edited" : `Edited · ${counted(words, "word")}`;
  }

  #showChecks() {
    const { draft, rules, problem } = this.#reviewer ?? {};
    this.#checks.hidden = !hasText(this.cell) || !(draft?.verdict.faults || problem);
    if (this.#checks.hidden) return;
    const { text, tested, verdict } = draft;
    const isTested = tested?.text === text;
    const doubts = isTested ? inUnits(text, tested.claims).filter(({ supported }) => !supported) : [];
    const truth = sourceOf(rules) && (doubts.length ? "broken" : isTested ? "met" : "untested");
    const problems = [...doubts.map((claim) => doubtOf(claim, text)), problem].filter(Boolean);
    showRules(this.#checks, { faults: [], ...verdict }, rules, truth, problems);
  }
}
