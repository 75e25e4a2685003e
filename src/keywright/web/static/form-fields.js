// The form's fields: which are shown, what they hold, and keeping that.

import { find } from "./dom.js";
import { isForeign } from "./form-values.js";
import { KeywordList } from "./keyword-list.js";
import { offerUndo, tell } from "./notices.js";
import { save } from "./work.js";

const OWN_TO_EACH_TASK = ["min_chars", "max_chars", "headline", "begin", "end", "items", "form", "each"];
const FEW_KEYWORDS = 8;

const property = (field) => (field.type === "checkbox" ? "checked" : "value");

const isSame = (keyword, other) => keyword.text === other.text && `${keyword.position}` === `${other.position}`;

/** The button stands in the bar that is always in view, so the options may open far from it. */
function toggleOptions({ currentTarget }) {
  const opens = currentTarget.getAttribute("aria-expanded") === "false";
  currentTarget.setAttribute("aria-expanded", opens);
  if (!opens) return;
  find("#options").scrollIntoView({ block: "nearest" });
  find("#options").focus({ preventScroll: true });
}

/** A state is the fields' `values`, the `keywords`, and `byTask`, what the other tasks had in fields of their own. */
export class FormFields extends EventTarget {
  node = find("#request");
  fields = this.node.elements;
  #names = [...new Set([...this.fields].map(({ name }) => name).filter(Boolean))];
  #byTask = {};
  #shownTask = this.task;
  #changing = false;
  #wasForClass = false;

  /** `record` is this tab's, as it was kept. */
  constructor(record) {
    super();
    this.id = record.id;
    this.keywords = new KeywordList(() => this.#changed());
    this.blank = this.state();
    this.node.addEventListener("input", ({ target }) => {
      if (target.name === "language" && isForeign(target.value)) this.#countOtherForms();
      if (this.#isForClass() && !this.#wasForClass) this.#countOtherForms();
      if (this.task !== this.#shownTask) this.#switchTask();
      this.#changed();
    });
    find("#more-options").addEventListener("click", toggleOptions);
    this.fill(record);
    this.#changing = "opening"; // which is no change to save
  }

  get task() {
    return this.fields.task.value;
  }

  state() {
    return { values: this.#values(this.#names), keywords: this.keywords.read(), byTask: { ...this.#byTask } };
  }

  keep() {
    save({ id: this.id, kind: "form", changed: Date.now(), ...this.state() });
  }

  /** Only of what the present task shows. */
  shownValues() {
    const shown = (name) => !find(`[name=${name}]`, this.node).closest("[hidden]");
    return this.#values(this.#names.filter((name) => name !== "typing" && shown(name)));
  }

  fill({ values = {}, keywords, byTask }) {
    this.#set({ task: values.task ?? this.task });
    if (this.task !== this.#shownTask) this.#switchTask();
    this.#set(values);
    this.#byTask = { ...(byTask ?? this.#byTask) };
    if (keywords) this.keywords.replace(keywords);
    this.#changed();
  }

  /** Fill some of it, and offer to bring back what those parts held. */
  replace(message, state) {
    offerUndo(message, this.fillUndoably(state));
  }

  /** Returns the function that undoes it. That spares what has been changed since, and returns whether it had to. */
  fillUndoably(state) {
    const before = this.state();
    this.fill(state);
    const after = this.state();
    return () => {
      const now = this.state();
      const filled = this.#names.filter((name) => before.values[name] !== after.values[name]);
      const untouched = filled.filter((name) => now.values[name] === after.values[name]);
      const values = Object.fromEntries(untouched.map((name) => [name, before.values[name]]));
      const own = now.keywords.filter((keyword) => !after.keywords.some((given) => isSame(given, keyword)));
      const earlier = before.keywords.filter(({ text }) => !own.some((keyword) => keyword.text === text));
      const keywords = state.keywords && [...earlier, ...own];
      this.fill({ values, keywords, byTask: state.byTask && before.byTask });
      return untouched.length < filled.length || Boolean(keywords && own.length);
    };
  }

  #values(names) {
    return Object.fromEntries(names.map((name) => [name, this.fields[name][property(this.fields[name])]]));
  }

  #set(values) {
    for (const name of this.#names) {
      if (name in values) this.fields[name][property(this.fields[name])] = values[name];
    }
  }

  #isForClass() {
    return this.task === "story" && ["level", "per_story", "per_word", "known"].some((name) => this.fields[name].value);
  }

  /** As on the command line: a story for a class reads badly if each verb must stay bare. */
  #countOtherForms() {
    if (this.fields.inflect.checked || this.task !== this.#shownTask) return;
    this.fields.inflect.checked = true;
    tell("Other forms now count: “forgave” for “forgive”. For exact spellings, turn that off under More options.");
  }

  #switchTask() {
    this.#byTask[this.#shownTask] = this.#values(OWN_TO_EACH_TASK);
    this.#set(this.#byTask[this.task] ?? Object.fromEntries(OWN_TO_EACH_TASK.map((name) => [name, ""])));
    this.#shownTask = this.task;
  }

  /** Many changes in one step are shown, saved and announced once. */
  #changed() {
    if (this.#changing) return;
    this.#changing = true;
    queueMicrotask(() => {
      if (this.#changing !== "opening") this.keep();
      this.#changing = false;
      this.#show();
      this.dispatchEvent(new Event("change"));
    });
  }

  #show() {
    this.#wasForClass = this.#isForClass();
    for (const part of this.node.querySelectorAll("[data-task]")) {
      part.hidden = !part.dataset.task.split(" ").includes(this.task);
    }
    find("#sharing").hidden ||= this.keywords.read().length <= FEW_KEYWORDS && !this.fields.per_story.value;
    find("#write").textContent = this.task === "fit" ? "Fit" : "Write";
    const options = [...this.node.querySelectorAll(".options label:not([hidden]) [name]")];
    const set = options.filter((field) => field[property(field)]).length;
    find("#options-set").textContent = set ? `(${set} set)` : "";
  }
}
