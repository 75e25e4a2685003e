// The column of drafts. A run is one request and its results; the newest stands first.

import { generate, Refusal } from "./api.js";
import { announce, element, find, fromTemplate } from "./dom.js";
import { draftSheet } from "./draft.js";
import { recall, remember } from "./memory.js";

const RUNS_REMEMBERED = 20;
const SLOW_START_MS = 600;

export class Runs {
  #column = find("#runs");
  #runs = recall("runs") ?? [];
  #writing = new AbortController();
  #slowStart = 0;

  /** `model` is the page's `ModelStatus`. */
  constructor(model) {
    this.model = model;
    for (const run of this.#runs) {
      this.#column.append(element("div", "run", ...run.results.map((result) => this.#sheet(result, run))));
    }
  }

  /** Write a request, in place of any that is being written. Throws the `Refusal` of one that cannot be met. */
  async write(request, hues, takeFocus = false) {
    this.#writing.abort();
    const writing = (this.#writing = new AbortController());
    const run = { request, hues, results: [] };
    const pending = fromTemplate("draft-in-progress");
    const group = element("div", "run", pending);
    find(".stop", pending).addEventListener("click", () => writing.abort());
    showStage(pending, "Starting…");
    this.#column.prepend(group);
    if (takeFocus) pending.focus({ preventScroll: true });
    try {
      let first = true;
      for await (const [name, data] of generate(request, writing.signal)) {
        if (first) group.scrollIntoView({ block: "nearest" });
        first = false;
        this.#handle(name, data, run, pending);
      }
    } catch (error) {
      if (writing.signal.aborted) announce("Stopped");
      else if (error.status === 422 || !(error instanceof Refusal)) throw error;
      else showFailure(group, error);
    } finally {
      const hadFocus = pending.contains(document.activeElement);
      pending.remove();
      if (hadFocus) (find("article", group) ?? find("#write")).focus({ preventScroll: true });
      if (!group.children.length) group.remove();
      this.model.refresh();
    }
  }

  #handle(name, data, run, pending) {
    clearTimeout(this.#slowStart);
    const { n } = run.request;
    const writingDraft = (draft) => (n > 1 ? `Writing draft ${draft} of ${n}…` : "Writing…");
    if (name === "queued" && data.ahead) {
      showStage(pending, `Waiting behind ${data.ahead} other request${data.ahead > 1 ? "s" : ""}…`);
    } else if (name === "queued" || name === "loading") {
      // With its model already loaded, a request passes this stage too quickly for it to be worth naming.
      const stage = () => showStage(pending, "Loading the model. The first time, it is downloaded…");
      this.#slowStart = setTimeout(stage, SLOW_START_MS);
    } else if (name === "progress") {
      showStage(pending, writingDraft(run.results.length + 1), data);
    } else if (name === "command") {
      run.command = data.command;
    } else if (name === "result") {
      if (run.results.push(data) === 1) this.#runs = [run, ...this.#runs].slice(0, RUNS_REMEMBERED);
      remember("runs", this.#runs);
      pending.before(this.#sheet(data, run));
      if (data.draft < n) showStage(pending, writingDraft(data.draft + 1));
      announce(`Draft ${data.draft} of ${n} is ready`);
    }
  }

  #sheet(result, run) {
    const sheet = draftSheet(result, run, async (request, hues) => {
      find(".problem", sheet)?.remove();
      try {
        await this.write(request, hues, true);
      } catch (error) {
        find(".notes", sheet).append(element("li", "problem", error.message));
        find(".keep", sheet).focus();
        announce(error.message);
      }
    });
    return sheet;
  }
}

function showStage(pending, stage, { text = "", fraction } = {}) {
  const heading = find("h2", pending);
  if (!heading.textContent) announce(stage);
  heading.textContent = stage;
  find(".prose", pending).textContent = text;
  if (fraction) find("progress", pending).value = fraction;
  else find("progress", pending).removeAttribute("value");
}

function showFailure(group, { message }) {
  const failure = element("p", "sheet problem", message);
  failure.setAttribute("role", "alert");
  group.append(failure);
  failure.scrollIntoView({ block: "nearest" });
}
