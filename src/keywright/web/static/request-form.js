// The form, read as a request and checked by the server while it is filled in.

import { check, Refusal } from "./api.js";
import { acceptDocuments } from "./document-file.js";
import { announce, find } from "./dom.js";
import { KeywordList } from "./keyword-list.js";
import { recall, remember } from "./memory.js";
import { splitList } from "./typed.js";

const TYPING_PAUSE_MS = 250;
const MAX_WORDS = 1000;
const NEEDED = {
  summary: ["document", "paste or drop the document to summarize"],
  text: ["instruction", "say first what to write"],
};

// What is not a whole number is sent as typed, for the server to name.
const number = (typed) => (/^\d+$/.test(typed) && Number.isSafeInteger(Number(typed)) ? Number(typed) : typed);

export class RequestForm {
  #form = find("#request");
  #fields = this.#form.elements;
  #checking = new AbortController();
  #pause = 0;

  /** `onSubmit` is given the request and the hues of its keywords. A `Refusal` that it throws is shown here. */
  constructor(onSubmit) {
    this.keywords = new KeywordList(() => this.#changed());
    this.#form.addEventListener("input", () => this.#changed());
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit(onSubmit);
    });
    document.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.#form.requestSubmit();
    });
    acceptDocuments((text) => this.fill({ task: "summary", ...(text && { document: text }) }));
    const { values = {}, keywords = [] } = recall("form") ?? {};
    this.fill(values, keywords);
  }

  fill(values, keywords) {
    for (const [name, value] of Object.entries(values)) {
      const field = this.#fields[name];
      if (field) field[field.type === "checkbox" ? "checked" : "value"] = value;
    }
    if (keywords) this.keywords.replace(keywords);
    this.#changed();
  }

  showRefusal(refusal) {
    const { message = "", keywords = [] } = refusal ?? {};
    const problem = find("#form-problem");
    const general = keywords.length ? "" : message;
    this.keywords.showClash(message, keywords);
    if (problem.textContent !== general) problem.textContent = general;
    if (keywords.length) announce(message);
  }

  #values() {
    return Object.fromEntries(new FormData(this.#form));
  }

  #request() {
    const values = this.#values();
    const typed = (name) => values[name].trim() || undefined;
    const { task } = values;
    const request = {
      task,
      keywords: this.keywords.read().map(({ text, position }) => ({ text, position })),
      prompt: { story: typed("about"), text: typed("instruction") }[task],
      document: task === "summary" ? typed("document") : undefined,
      words: lengths(number(typed("shortest")), number(typed("longest"))),
      avoid: splitList(values.avoid),
      begin: typed("begin"),
      effort: typed("effort"),
    };
    for (const name of ["n", "seed", "max_chars", "max_uses"]) request[name] = number(typed(name));
    for (const box of this.#form.querySelectorAll("label:not([hidden]) > [type=checkbox]:checked")) {
      request[box.name] = true;
    }
    return request;
  }

  #changed() {
    for (const part of this.#form.querySelectorAll("[data-task]")) {
      part.hidden = part.dataset.task !== this.#fields.task.value;
    }
    const options = [...this.#form.querySelectorAll(".options label:not([hidden]) [name]")];
    const set = options.filter((field) => (field.type === "checkbox" ? field.checked : field.value.trim())).length;
    find("#options-set").textContent = set ? `(${set} set)` : "";
    this.#stopChecking();
    this.#pause = setTimeout(() => this.#check(), TYPING_PAUSE_MS);
  }

  #stopChecking() {
    clearTimeout(this.#pause);
    this.#checking.abort();
    this.#checking = new AbortController();
  }

  #missing() {
    const [name, message] = NEEDED[this.#fields.task.value] ?? [];
    return name && !this.#fields[name].value.trim() ? { field: this.#fields[name], message } : null;
  }

  #save() {
    remember("form", { values: this.#values(), keywords: this.keywords.read() });
  }

  async #check() {
    const { signal } = this.#checking;
    this.#save();
    const request = this.#request();
    if (this.#missing()) Object.assign(request, { task: "story", allow_new: undefined }); // the rest can still clash
    try {
      [this.#fields.shortest.placeholder, this.#fields.longest.placeholder] = await check(request, signal);
      this.showRefusal(null);
    } catch (error) {
      if (!signal.aborted) this.showRefusal(error);
    }
  }

  async #submit(onSubmit) {
    this.keywords.commit();
    this.#stopChecking();
    this.#save();
    const missing = this.#missing();
    this.showRefusal(missing);
    if (missing) return missing.field.focus();
    const request = this.#request();
    try {
      await onSubmit(request, this.keywords.read().map(({ hue }) => hue));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (JSON.stringify(request) !== JSON.stringify(this.#request())) return this.#changed();
      this.showRefusal(error);
      find("[aria-invalid=true]", this.#form)?.focus();
    }
  }
}

/** One end alone leaves a tenth to spare on its other side. */
function lengths(shortest, longest) {
  if (shortest === undefined) return longest;
  if (longest !== undefined) return [shortest, longest];
  return Number.isInteger(shortest) ? [shortest, Math.min(Math.ceil((shortest * 11) / 10), MAX_WORDS)] : shortest;
}
