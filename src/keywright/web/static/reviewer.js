// Keeps a draft's `verdict`, and for a text with a source its `tested` claims, up to date with its text.

import { call, inTurn } from "./api.js";
import { isModelAbsent } from "./model-download.js";
import { sourceOf } from "./verdict.js";
import { kept, save } from "./work.js";

const PAUSE_BEFORE_TEST_MS = 1200;

export class Reviewer {
  problem = "";
  #reviewing = false;
  #testing = null;

  /** `onFailure` is called once `problem` says what went wrong. */
  constructor(draft, rules, onFailure) {
    Object.assign(this, { draft, rules, onFailure });
  }

  refresh() {
    this.problem = "";
    this.#review();
    this.#test();
  }

  /** One call is in flight at a time, and the next takes the text as it then stands. */
  async #review() {
    if (this.#reviewing) return;
    this.#reviewing = true;
    try {
      while (this.draft.verdict.text !== this.draft.text || !this.draft.verdict.sentences) {
        this.#keep({ verdict: await call("api/page/review", { request: this.rules, text: this.draft.text }) });
      }
    } catch (error) {
      this.#fail(error);
    } finally {
      this.#reviewing = false;
    }
  }

  #test() {
    const [{ text, tested }, source] = [this.draft, sourceOf(this.rules)];
    if (this.#testing?.text === text) return;
    this.#testing?.stop.abort();
    this.#testing = null;
    if (!source || tested?.text === text || !text.trim()) return;
    const { signal } = (this.#testing = { text, stop: new AbortController() }).stop;
    setTimeout(async () => {
      if (await isModelAbsent()) return (this.#testing = null); // nobody has asked for a download
      try {
        const { claims } = await inTurn(() => call("api/check", { keywords: [], text, source }, signal), signal);
        this.#keep({ tested: { text, claims } });
      } catch (error) {
        if (signal.aborted) return;
        this.#testing = null;
        this.#fail(error);
      }
    }, PAUSE_BEFORE_TEST_MS);
  }

  #keep(found) {
    Object.assign(this.draft, found);
    if (kept(this.draft.id)) save(this.draft);
  }

  #fail({ message }) {
    this.problem = message;
    this.onFailure();
  }
}
