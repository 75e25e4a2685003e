// A draft: its text, edited in place, and what can be done with it.

import { element, find, fromTemplate, onClicks } from "./dom.js";
import { copy, exportButtons } from "./exports.js";
import { HUES } from "./keyword-list.js";
import { paint } from "./marks.js";
import { offerUndo, reporting } from "./notices.js";
import { Reviewer } from "./reviewer.js";
import { SentenceTools } from "./sentence.js";
import { carried, inUnits, spanAt } from "./spans.js";
import { showPlaces, showRules, sourceOf } from "./verdict.js";
import { inPageWords } from "./wording.js";
import { askToKeep, childrenOf, newId, removeUndoably, save } from "./work.js";

/** The record of a result, or of the verdict on a user's own text. */
export function draftRecord(run, { text, words, keywords, faults, claims, draft = 1, changes, notes = [], model }) {
  const [verdict, tested] = [{ text, words, keywords, faults }, claims.length ? { text, claims } : null];
  const written = { text, changes, notes, model };
  return { id: newId(), kind: "draft", parent: run.id, number: draft, starred: false, text, written, verdict, tested };
}

export class DraftView {
  node = fromTemplate("draft");
  #box = find("textarea", this.node);
  #shown = [];

  /** `desk` starts work: `start(order)`, and `rewrite(opening)` by the form. */
  constructor(record, run, desk) {
    Object.assign(this, { record, run });
    this.rules = { ...run.request, begin: undefined }; // an opening is the user's to change
    this.hues = run.form.keywords.map(({ hue }, place) => hue ?? HUES[place % HUES.length]);
    this.reviewer = new Reviewer(record, this.rules, () => this.#show());
    this.tools = new SentenceTools(this.node, {
      fitRequest: () => this.#fitOrder().request,
      reword: (text) => this.#replace("Reworded a sentence.", text),
      rewrite: reporting(desk.rewrite),
    });

    const fitted = record.written.model ? "Fitted" : "Your text";
    const title = run.request.task === "fit" ? fitted : `Draft ${record.number}`;
    this.node.setAttribute("aria-label", title);
    find("h3", this.node).textContent = title;
    find(".menu div", this.node).prepend(...exportButtons(() => [{ text: record.text, request: run.request }]));
    find(".notes", this.node).append(...this.#notes());
    onClicks(this.node, {
      star: () => save(Object.assign(record, { starred: !record.starred })).then(askToKeep),
      copy: () => copy(record.text),
      fit: () => desk.start(this.#fitOrder()),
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
    const { text, starred, verdict, tested } = this.record;
    const now = [text, starred, verdict, tested];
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

  #edit(text) {
    this.record.text = text;
    this.reviewer.refresh();
    save(this.record);
  }

  #replace(message, text) {
    const before = this.record.text;
    this.#edit(text);
    this.#box.focus();
    offerUndo(message, () => this.#edit(before), () => this.record.text === text);
  }

  #delete() {
    const last = childrenOf(this.run).length === 1 && !this.node.closest(".run").querySelector(".in-progress");
    find("#work").focus({ preventScroll: true });
    removeUndoably("Deleted a draft.", last ? this.run : this.record);
  }

  /** To the rules that this draft is judged by, and true to the same source. */
  #fitOrder() {
    const { text } = this.record;
    const facts = this.rules.document ?? this.rules.facts ?? "";
    const values = { ...this.run.form.values, task: "fit", text, facts, begin: "", seed: "" };
    return {
      request: { ...this.rules, task: "fit", text, n: undefined, seed: undefined },
      form: { ...this.run.form, values },
    };
  }

  #notes() {
    const { text, changes, notes } = this.record.written;
    const changed = inUnits(text, changes).map(({ start, end, before }) => {
      const was = before && element("del", "", before);
      const now = end > start && element("ins", "", text.slice(start, end));
      return element("li", "", ...(was && now ? [was, " became ", now] : was ? ["Dropped: ", was] : ["Added: ", now]));
    });
    const unchanged = this.run.request.task === "fit" && changes?.length === 0 ? ["Nothing had to change."] : [];
    const remarks = [...unchanged, ...(this.record.number === 1 ? notes : [])];
    return [...changed, ...remarks.map((remark) => element("li", "", inPageWords(remark)))];
  }

  #show() {
    const { text, starred, written, verdict, tested } = this.record;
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
      changed: carried(written.changes, written.text, text),
      unsupported,
    };
    const sentences = Object.entries(looks).flatMap(([look, spans]) => spans.map((span) => ({ ...span, look })));
    paint(find(".backdrop", this.node), text, [...carried(hued, verdict.text, text), ...sentences]);

    const untested = sourceOf(this.rules) && tested?.text !== text && "untested";
    const truth = sourceOf(this.rules) && (unsupported.length ? "broken" : untested || "met");
    const doubts = unsupported.map(({ start, end }) => `the source does not support "${text.slice(start, end)}"`);
    showPlaces(this.node, verdict, this.rules, this.hues);
    showRules(this.node, verdict, this.rules, truth, [...doubts, this.reviewer.problem].filter(Boolean));
    this.tools.show(sentence, spanAt(claims, caret) ?? (!this.reviewer.problem && untested));

    const broken = verdict.faults.length > 0 || truth === "broken";
    find(".rules", this.node).hidden = !open && !broken && text === written.text && Boolean(written.model);
    find(".fit", this.node).hidden = !broken;
    find(".hint", this.node).hidden = broken || open;
    find(".restore", this.node).hidden = text === written.text;
    find(".star", this.node).setAttribute("aria-pressed", starred);
  }
}
