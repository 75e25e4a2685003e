// The column of work, newest first, with its search and the actions on all of it.

import { counted, find, onClicks, showViews } from "./dom.js";
import { download, exportButtons } from "./exports.js";
import { offerUndo } from "./notices.js";
import { confirmed } from "./questions.js";
import { runTitle, RunView } from "./run.js";
import { TableView } from "./table.js";
import { everything, exported, remove, restore } from "./work.js";

const SHOWN_AT_FIRST = 20;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export class Column {
  #node = find("#work");
  #search = find("#search");
  #starred = find("#starred");
  #views = new Map();
  #most = SHOWN_AT_FIRST;

  constructor(desk) {
    this.desk = desk;
    const shownTexts = () => {
      const runs = this.#matches().filter(([{ kind }]) => kind === "run");
      return runs.flatMap(([run, drafts]) => drafts.map((draft) => ({ draft, run })));
    };
    find("#all-shown").after(...exportButtons(shownTexts));
    onClicks(this.#node, {
      export: () => {
        desk.form.keep(); // of several tabs' forms, an import opens the last one kept
        download("keywright-work.json", exported());
      },
      clear: () => this.#clear(),
      earlier: () => this.update((this.#most += SHOWN_AT_FIRST)),
    });
    for (const filter of [this.#search, this.#starred]) filter.addEventListener("input", () => this.update());
    document.addEventListener("work-changed", () => this.update());
    this.update();
  }

  /** Bring a run into view, whatever was being searched for. */
  reveal(run, takeFocus) {
    [this.#search.value, this.#starred.checked] = ["", false];
    this.update();
    const { node } = this.#views.get(run.id) ?? {};
    node?.scrollIntoView({ block: "nearest" });
    if (node && takeFocus) find("article", node).focus({ preventScroll: true });
  }

  update() {
    const matches = this.#matches();
    const shown = matches.slice(0, this.#most);
    const make = (record) => new (record.kind === "run" ? RunView : TableView)(record, this.desk);
    const views = showViews(find("#runs"), this.#views, shown.map(([record]) => record), make);
    views.forEach((view, place) => view.update(shown[place][1]));

    const empty = everything().every(({ kind }) => kind !== "run" && kind !== "table");
    const drafts = matches.flatMap(([{ kind }, children]) => (kind === "run" ? children : []));
    find("#all-shown").textContent = `The ${counted(drafts.length, "draft")} listed`;
    find(".welcome", this.#node).hidden = !empty;
    for (const part of [this.#search, this.#starred.parentNode]) part.hidden = empty;
    find("#no-match").hidden = empty || matches.length > 0;
    find(".earlier", this.#node).hidden = shown.length === matches.length;
  }

  /** Each run or table that the search lets through, with those of its drafts that it does. */
  #matches() {
    const words = folded(this.#search.value).split(/\s+/).filter(Boolean);
    const filtered = words.length > 0 || this.#starred.checked;
    const families = Map.groupBy(everything(), ({ parent }) => parent);
    const items = (families.get(undefined) ?? []).filter(({ kind }) => kind === "run" || kind === "table");
    return items.sort((a, b) => b.created - a.created).flatMap((item) => {
      const title = item.kind === "run" ? `${runTitle(item)} ${item.request.prompt ?? ""}` : item.file.name;
      const passes = ({ starred, text, results = [] }) => {
        const all = folded([title, text, ...results.map((result) => result.text)].join(" "));
        return (starred || !this.#starred.checked) && words.every((word) => all.includes(word));
      };
      const children = (families.get(item.id) ?? []).filter((child) => !filtered || passes(child));
      children.sort((a, b) => a.number - b.number);
      return !filtered || children.length || passes({}) ? [[item, children]] : [];
    });
  }

  async #clear() {
    const { form } = this.desk;
    const texts = everything().filter(({ kind }) => kind === "draft" || kind === "row");
    const lines = [
      `This removes ${counted(texts.length, "text")}, your keywords and your settings from this browser.`,
      "Undo lasts only until this tab is closed. To keep a copy, choose “Export everything” first.",
    ];
    if (!(await confirmed("Clear everything?", lines, "Clear"))) return;
    const records = everything().filter(({ id }) => id !== form.id);
    remove(...records);
    const undoFill = form.fillUndoably(form.blank);
    offerUndo("Cleared the form and all work.", () => {
      restore(records);
      return undoFill();
    });
  }
}
