// The form as a request, checked by the server while it is filled in.

import { call, Refusal } from "./api.js";
import { find } from "./dom.js";
import { FormFields } from "./form-fields.js";
import { number, requestFrom } from "./form-values.js";
import { askForToken, tokenDeclined } from "./token.js";
import { inPageWords } from "./wording.js";

const TYPING_PAUSE_MS = 250;
const NEEDED = {
  summary: ["document", "paste or drop the document to summarize"],
  text: ["instruction", "say first what to write"],
  fit: ["text", "paste or drop your text first"],
};

/** An order is a `request` with the `form` that it was read from, whose keywords have their hues. */
export class RequestForm extends FormFields {
  #checking = new AbortController();
  #pause = 0;

  constructor(record) {
    super(record);
    const checkSoon = () => {
      this.#stopChecking();
      this.#pause = setTimeout(() => this.#check(), TYPING_PAUSE_MS);
    };
    this.addEventListener("change", checkSoon);
    document.addEventListener("server-back", checkSoon);
  }

  async order(values = this.shownValues()) {
    const keywords = await this.keywords.readTyped();
    return { request: await requestFrom(values, keywords), form: { values, keywords } };
  }

  /** The orders that the form stands for, one for each story. If it cannot be met there are none, and it says why. */
  async orders(changes = {}) {
    if (tokenDeclined()) await askForToken();
    await this.keywords.commit();
    this.#stopChecking();
    try {
      const values = { ...this.shownValues(), ...changes };
      const missing = needed(values);
      if (missing) throw missing;
      const { request, form } = await this.order(values);
      const { stories } = await this.#plan(request, values);
      this.#showRefusal(null);
      if (!stories) return [{ request, form }];
      const rows = new Map(form.keywords.map((keyword) => [keyword.text, keyword]));
      return stories.map((keywords) => ({
        request: { ...request, keywords },
        form: {
          values: { ...values, per_story: "" },
          keywords: keywords.map((keyword) => ({ ...rows.get(keyword.text), ...keyword })),
        },
      }));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      (this.#showRefusal(error)[0] ?? find("#write")).focus();
      return [];
    }
  }

  async #plan(request, values, signal) {
    const answer = await call("api/page/plan", { request, per_story: number(values.per_story) }, signal);
    if (answer.error) throw new Refusal(answer, 422);
    [this.fields.shortest.placeholder, this.fields.longest.placeholder] = answer.words ?? ["", ""];
    return answer;
  }

  #stopChecking() {
    clearTimeout(this.#pause);
    this.#checking.abort();
    this.#checking = new AbortController();
  }

  async #check() {
    const { signal } = this.#checking;
    const values = this.shownValues();
    try {
      const { request } = await this.order(values);
      if (needed(values)) request.task = "story"; // the rest can still clash
      await this.#plan(request, values, signal);
      this.#showRefusal(null);
    } catch (error) {
      if (!signal.aborted) this.#showRefusal(error);
    }
  }

  /** The message stands by the Write button, which is always in view. Returns the fields at fault, now marked. */
  #showRefusal(refusal) {
    const { message = "", keywords = [], fields = [] } = refusal ?? {};
    const problem = find("#form-problem");
    if (problem.textContent !== inPageWords(message)) problem.textContent = inPageWords(message);
    const names = fields.flatMap((name) => (name === "words" ? ["shortest", "longest"] : name));
    const atFault = [...names.map((name) => this.fields[name]), ...this.keywords.inputsAt(keywords)];
    for (const field of this.node.querySelectorAll("[aria-invalid]")) {
      field.removeAttribute("aria-invalid");
      field.removeAttribute("aria-describedby");
    }
    for (const field of atFault) {
      field.setAttribute("aria-invalid", true);
      field.setAttribute("aria-describedby", problem.id);
    }
    return atFault;
  }
}

function needed(values) {
  const [name, error] = NEEDED[values.task] ?? [];
  return name && !values[name].trim() ? new Refusal({ error, fields: [name] }) : null;
}
