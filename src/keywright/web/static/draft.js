// A draft: its text, edited in place, and what can be done with it.

import { generate, inTurn } from "./api.js";
import { element, find, fromTemplate, onClicks } from "./dom.js";
import { copy, exportButtons } from "./exports.js";
import { HUES } from "./keyword-list.js";
import { paint } from "./marks.js";
import { offerUndo, reporting, tell } from "./notices.js";
import { Reviewer } from "./reviewer.js";
import { rewriteOrder } from "./rewriting.js";
import { SentenceTools } from "./sentence.js";
import { carried, inUnits, spanAt } from "./spans.js";
import { doubtOf, rulesOf, showPlaces, showRules, sourceOf } from "./verdict.js";
import { inPageWords } from "./wording.js";
import { askToKeep, childrenOf, kept, newId, removeUndoably, save } from "./work.js";

/** The record of a result, or of the verdict on a user's own text. */
export function draftRecord(run, result) {
  const { text, draft: number = 1, changes, notes = [], model } = result;
  const written = { text, changes, notes, model };
  return { id: newId(), kind: "draft", parent: run.id, number, starred: false, written, ...judged(result) };
}

/** A changed sentence, with its old words struck out beside its new ones. */
function wordByWord(text, change) {
  if (!change.before) return ["Added: ", element("ins", "", text.slice(change.start, change.end))];
  if (change.start === change.end) return ["Dropped: ", element("del", "", change.before)];
  const parts = [];
  let done = change.start;
  for (const { start, end, before } of change.edits?.length ? inUnits(text, change.edits) : [change]) {
    parts.push(text.slice(done, start));
    if (before) parts.push(start === end ? " " : "", element("del", "", before), " ");
    if (end > start) parts.push(element("ins", "", text.slice(start, end)));
    done = end;
  }
  return [...parts, text.slice(done, change.end)];
}

function judged({ text, items, words, keywords, faults, claims }) {
  return { text, verdict: { text, items, words, keywords, faults }, tested: claims.length ? { text, claims } : null };
}

export class DraftView {
  node = fromTemplate("draft");
  #box = find("textarea", this.node);
  #shown = [];
  #fitting = null; // the controller that can stop it

  /** `desk` starts work: `start(order)`. */
  constructor(record, run, desk) {
    Object.assign(this, { record, run });
    this.rules = rulesOf(run);
    this.hues = run.form.keywords.map(({ hue }, place) => hue ?? HUES[place % HUES.length]);
    this.reviewer = new Reviewer(record, this.rules, () => this.#show());
    this.tools = new SentenceTools(this.node, {
      fitRequest: () => this.#fitRequest(),
      reword: (text) => this.#replace("Reworded a sentence.", text),
      rewrite: (opening) => desk.start(rewriteOrder(run, record.text, opening)),
    });

    const ownTitle = record.written.model ? "Fitted" : "Your text";
    const title = run.request.task === "fit" ? ownTitle : `Draft ${record.number}`;
    this.node.setAttribute("aria-label", title);
    find("h3", this.node).textContent = title;
    find(".menu div", this.node).prepend(...exportButtons(() => [{ draft: record, run }]));
    onClicks(this.node, {
      star: () => save(Object.assign(record, { starred: !record.starred })).then(askToKeep),
      copy: () => copy(record.text),
      fit: reporting(() => (this.#fitting ? this.#fitting.abort() : this.#fit())),
      restore: () => this.#replace("Restored the text as it was written.", record.written.text),
      delete: () => this.#delete(),
      close: () => this.#open(false),
    });
    this.#box.addEventListener("input", () => this.#edit(this.#box.value));
    this.#box.addEventListener("focus", () => this.reviewer.refresh());
    for (const type of ["click", "keyup"]) {
      this.#box.addEventListener(type, ({ key }) => this.#open(key !== "Escape"));
    }
    document.addEventListener("server-back", () => this.reviewer.problem && this.#retry());
    if (record.verdict.text !== record.text || (sourceOf(this.rules) && !record.tested)) this.reviewer.refresh();
  }

  update() {
    const { text, starred, verdict, tested, fitted } = this.record;
    const now = [text, starred, verdict, tested, fitted];
    if (now.some((part, place) => part !== this.#shown[place])) this.#show();
    this.#shown = now;
  }

  #retry() {
    this.reviewer.refresh();
    this.#show();
  }

  #open(open) {
    this.tools.node.hidden = !open;
    if (!open && this.tools.node.contains(document.activeElement)) this.node.focus();
    this.#show();
  }

  #edit(text, fitted = this.record.fitted) {
    Object.assign(this.record, { text, fitted });
    this.reviewer.refresh();
    save(this.record);
  }

  /** `fitted` is the text and changes of a fit, if it is one. */
  #replace(message, text, fitted = null) {
    const { text: before, fitted: fittedBefore = null } = this.record;
    this.#edit(text, fitted);
    if (this.node.contains(document.activeElement) || document.activeElement === document.body) this.#box.focus();
    offerUndo(message, () => this.#edit(before, fittedBefore), () => this.record.text === text);
  }

  async #fit() {
    const request = this.#fitRequest();
    const { signal } = (this.#fitting = new AbortController());
    this.#show();
    let result;
    try {
      await inTurn(() => generate(request, signal, (name, data) => name === "result" && (result = data)), signal);
    } finally {
      this.#fitting = null;
      this.#show();
    }
    if (!kept(this.record.id)) return;
    if (this.record.text !== request.text) return tell("The draft was edited meanwhile, so the fit was dropped.");
    const { text, ...findings } = judged(result);
    Object.assign(this.record, findings);
    this.#replace("Fitted the draft to its rules.", text, { text, changes: result.changes, notes: result.notes });
  }

  #delete() {
    const last = childrenOf(this.run).length === 1 && !this.node.closest(".run").querySelector(".in-progress");
    find("#work").focus({ preventScroll: true });
    removeUndoably("Deleted a draft.", last ? this.run : this.record);
  }

  /** To the rules that this draft is judged by, and true to the same source. */
  #fitRequest() {
    return { ...this.rules, task: "fit", text: this.record.text, n: undefined, seed: undefined };
  }

  #notes() {
    const { fitted, written } = this.record;
    const { text, changes, notes } = { ...written, ...fitted };
    const changed = inUnits(text, changes).map((change) => element("li", "", ...wordByWord(text, change)));
    const unchanged = this.run.request.task === "fit" && changes?.length === 0 ? ["Nothing had to change."] : [];
    const earlier = notes.length ? childrenOf(this.run).filter(({ number }) => number < this.record.number) : [];
    const remarks = [...unchanged, ...notes.filter((note) => !earlier.some((own) => own.written.notes.includes(note)))];
    return [...changed, ...remarks.map((remark) => element("li", "", inPageWords(remark)))];
  }

  #show() {
    const { text, starred, written, fitted, verdict, tested } = this.record;
    if (this.#box.value !== text) {
      const caret = this.#box.selectionStart;
      this.#box.value = text;
      this.#box.setSelectionRange(caret, caret);
    }
    const open = !this.tools.node.hidden;
    const caret = this.#box.selectionStart;
    const hued = verdict.keywords.map((keyword, place) => ({ ...keyword, hue: this.hues[place] }));
    const claims = tested ? carried(tested.claims, tested.text, text) : [];
    const unsupported = claims.filter(({ supported }) => !supported);
    const sentence = spanAt(carried(verdict.sentences, verdict.text, text), caret);
    const looks = {
      chosen: open && sentence ? [sentence] : [],
      changed: carried((fitted ?? written).changes, (fitted ?? written).text, text),
      unsupported,
    };
    const sentences = Object.entries(looks).flatMap(([look, spans]) => spans.map((span) => ({ ...span, look })));
    paint(find(".backdrop", this.node), text, [...carried(hued, verdict.text, text), ...sentences]);

    const untested = sourceOf(this.rules) && tested?.text !== text && "untested";
    const truth = sourceOf(this.rules) && (unsupported.length ? "broken" : untested || "met");
    const doubts = unsupported.map((claim) => doubtOf(claim, text));
    showPlaces(this.node, verdict, this.rules, this.hues);
    showRules(this.node, verdict, this.rules, truth, [...doubts, this.reviewer.problem].filter(Boolean));
    this.tools.show(sentence, spanAt(claims, caret) ?? (!this.reviewer.problem && untested));

    const broken = verdict.faults.length > 0 || truth === "broken";
    find(".rules", this.node).hidden = !open && !broken && text === written.text && Boolean(written.model);
    find(".notes", this.node).replaceChildren(...this.#notes());
    find(".fit", this.node).hidden = !broken && !this.#fitting;
    find(".fit", this.node).textContent = this.#fitting ? "Stop fitting" : "Fit to the rules";
    find("progress", this.node).hidden = !this.#fitting;
    find(".hint", this.node).hidden = broken || open;
    find(".restore", this.node).hidden = text === written.text;
    find(".star", this.node).setAttribute("aria-pressed", starred);
  }
}
