// A run: one request and its drafts.

import { call } from "./api.js";
import { counted, find, fromTemplate, onClicks, showViews } from "./dom.js";
import { DraftView } from "./draft.js";
import { copy } from "./exports.js";
import { reporting } from "./notices.js";
import { isOtherTab } from "./tabs.js";
import { inPageWords } from "./wording.js";
import { removeUndoably } from "./work.js";
import { inProgress } from "./writing.js";

const TASKS = { story: "Story", summary: "Summary", text: "Free text", fit: "My text" };

export function runTitle({ request: { task, keywords, prompt } }) {
  return [TASKS[task], keywords.map(({ text }) => text).join(", ") || prompt].filter(Boolean).join(": ");
}

export class RunView {
  node = fromTemplate("run");
  #drafts = new Map();

  constructor(record, desk) {
    Object.assign(this, { record, desk });
    find("h2", this.node).textContent = runTitle(record);
    onClicks(this.node, {
      reuse: () => this.#putInForm(""),
      repeat: () => this.#putInForm(String(record.seed)),
      command: reporting(async () => {
        await copy(await call("api/page/command", { request: { ...record.request, seed: record.seed } }));
      }),
      delete: () => {
        find("#work").focus({ preventScroll: true });
        removeUndoably("Deleted a request and its drafts.", record);
      },
    });
  }

  /** Show these of its drafts. */
  update(drafts) {
    const { created, seed, error, request, writingTab } = this.record;
    const sheet = inProgress.get(this.record.id)?.sheet;
    const time = new Date(created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    // One seed stands for the whole run: it brings a later draft back only with those before it.
    const seeded = seed === undefined ? "" : ` · seed ${seed}${request.n > 1 ? ` for all ${request.n}` : ""}`;
    find(".when", this.node).textContent = time + seeded;
    const asked = counted(request.n ?? 1, "draft");
    find(".repeat", this.node).textContent = `Put in the form with seed ${seed} and ${asked}`;
    for (const name of [".repeat", ".command"]) find(name, this.node).hidden = seed === undefined;
    const elsewhere = isOtherTab(writingTab);
    find(".elsewhere", this.node).hidden = !elsewhere;
    const hasNothing = !sheet && !elsewhere && !drafts.length;
    const unfinished = hasNothing ? "no draft was finished here; put it in the form to try again" : "";
    find(".failure", this.node).textContent = inPageWords(error ?? unfinished);

    const make = (draft) => new DraftView(draft, this.record, this.desk);
    for (const view of showViews(find(".drafts", this.node), this.#drafts, drafts, make)) view.update();
    if (sheet && sheet.parentNode !== this.node) this.node.append(sheet);
  }

  #putInForm(seed) {
    const { values, keywords } = this.record.form;
    const state = { values: { typing: "", per_story: "", ...values, seed }, keywords };
    this.desk.form.replace("Put an earlier request in the form.", state);
    find("#write").focus();
  }
}
