// What is offered for the sentence at the caret: its passage in the source, other wordings, and a rewrite.

import { call, inTurn } from "./api.js";
import { announce, button, element, find, onClicks } from "./dom.js";
import { codePoints, sharedEnds } from "./spans.js";
import { inPageWords } from "./wording.js";

export class SentenceTools {
  #asking = null;

  /** `actions` has `fitRequest()`, `reword(text)` and `rewrite(opening)`. */
  constructor(sheet, actions) {
    this.node = find(".sentence", sheet);
    this.box = find("textarea", sheet);
    this.actions = actions;
    onClicks(this.node, { reword: () => this.#ask(), rewrite: () => actions.rewrite(this.#opening()) });
  }

  #isList() {
    const { items, per_word } = this.actions.fitRequest();
    return Boolean(items || per_word);
  }

  /** `evidence` is the sentence's claim, or "untested", or nothing if the text has no source. */
  show(sentence, evidence) {
    this.sentence = sentence;
    if (this.#asking && this.#asking.key !== this.#key()) {
      this.#asking.stop.abort();
      this.#asking = null;
      find(".wordings", this.node).replaceChildren();
    }
    const lastWords = this.#opening().split(/\s+/).slice(-2).join(" ");
    find(".reword", this.node).disabled = !sentence;
    find(".rewrite", this.node).hidden = this.#isList() || !lastWords || this.#opening() === this.box.value.trim();
    find(".rewrite", this.node).textContent = `Rewrite after “${lastWords}”`;

    const figure = find(".evidence", this.node);
    figure.hidden = !evidence;
    if (!evidence) return;
    const { supported, passage = "", passages = [] } = evidence;
    const quoted = passages.map(({ text }) => text).join(" … ") || passage;
    const finding = supported
      ? (quoted && "The source says:") || "This sentence states no fact that needs a source."
      : `The source does not support this sentence.${quoted && " The nearest passage:"}`;
    find("figcaption", figure).textContent = evidence === "untested" ? "Testing it against the source…" : finding;
    find("figcaption", figure).classList.toggle("problem", supported === false);
    find("blockquote", figure).textContent = quoted;
  }

  /** Up to the end of the word at the caret. */
  #opening() {
    const { value, selectionEnd } = this.box;
    const kept = value.slice(0, selectionEnd);
    return (/\S$/.test(kept) ? kept + value.slice(selectionEnd).match(/^\S*/)[0] : kept).trim();
  }

  #key() {
    return `${this.sentence?.start} ${this.box.value}`;
  }

  async #ask() {
    if (this.#asking?.waiting) return;
    const [text, { start, end }, list] = [this.box.value, this.sentence, find(".wordings", this.node)];
    const asking = (this.#asking = { key: this.#key(), stop: new AbortController(), waiting: true });
    const { signal } = asking.stop;
    const say = (message, look = "") => {
      list.replaceChildren(element("li", look, message));
      announce(message);
    };
    const offer = (other) => {
      const [head, tail] = sharedEnds(text, other);
      const wording = other.slice(Math.min(head, start), other.length - Math.min(tail, text.length - end));
      return element("li", "", button("", wording, () => this.actions.reword(other)));
    };
    say("Looking for other wordings…");
    try {
      const body = { request: this.actions.fitRequest(), offset: codePoints(text.slice(0, start)) };
      const others = await inTurn(() => call("api/page/rewordings", body, signal), signal);
      if (!others.length) return say("No other wording of this sentence was found that keeps every rule.");
      list.replaceChildren(...others.map(offer));
      announce("Other wordings follow");
    } catch (error) {
      if (!signal.aborted) say(inPageWords(error.message), "problem");
    } finally {
      asking.waiting = false;
    }
  }
}
