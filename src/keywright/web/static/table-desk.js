// An open spreadsheet, which takes the whole page: its settings, its first rows as they are, and its texts.

import { announce, button, counted, element, showViews } from "./dom.js";
import { reporting } from "./notices.js";
import { cellOf, cellsOf, downloadFilled, downloadLog, fillingsOf, hasText } from "./table-records.js";
import { lastChosen, readRequests, textsOf } from "./table-records.js";
import { errorOf, isOutdated, RowView } from "./table-row.js";
import { SettingsView } from "./table-settings.js";
import { isWriting, pause, setbacks, writeRows } from "./table-writing.js";
import { isOtherTab } from "./tabs.js";
import { inPageWords } from "./wording.js";
import { removeUndoably } from "./work.js";

const TRIED_FIRST = 3;
const SHOWN_AT_FIRST = 25;
const TYPING_PAUSE_MS = 400;

/** The texts of each column that has some, as in "6 texts in Title". */
export function tallies(table) {
  const counts = fillingsOf(table).map((filling) => [textsOf(filling).length, filling.settings.into]);
  return counts.filter(([count]) => count).map(([count, into]) => `${counted(count, "text")} in ${into}`);
}

export class TableDesk {
  #preview = element("table");
  #tally = element("p", "tally");
  #progress = element("progress");
  #problem = element("p", "problem failure");
  #inDownload = element("p", "hint in-download");
  #search = Object.assign(element("input"), { type: "search", placeholder: "Find a row", ariaLabel: "Find a row" });
  #onlyFailed = Object.assign(element("input"), { type: "checkbox" });
  #rows = element("ol", "table-rows");
  #buttons = {
    try: button("chip", "Try three rows", () => this.write(({ unwritten }) => unwritten.slice(0, TRIED_FIRST))),
    all: button("chip", "", () => this.write()),
    again: button("chip", "", () => this.write(({ outdated }) => outdated)),
    pause: button("chip", "Pause", () => pause(this.filling)),
    download: button("primary", "Download my file", reporting(() => downloadFilled(this.table))),
    more: button("", "Show more rows", () => this.update((this.#most += 4 * SHOWN_AT_FIRST))),
  };
  #views = new Map();
  #listed = []; // the outline's rows, each with an id
  #most = SHOWN_AT_FIRST;
  #reading = {}; // the `settings` that were last sent, and the `requests` or the `error` that came back

  constructor(table, form, close) {
    this.table = table;
    this.settings = new SettingsView(table, form);
    const { try: trying, all, again, pause, download, more } = this.#buttons;
    const log = (label, format) => button("", label, reporting(() => downloadLog(table, this.filling, format)));
    const removeTexts = () => removeUndoably("Removed a column’s texts.", ...cellsOf(this.filling));
    const choices = [log("Download the log for Excel", "xlsx"), log("Download the log as CSV", "csv"), element("hr")];
    choices.push(button("", "Remove this column’s texts", removeTexts));
    const menu = element("details", "menu", element("summary", "", "More"), element("div", "", ...choices));
    const scroller = Object.assign(element("div", "preview", this.#preview), { tabIndex: 0, role: "region" });
    scroller.ariaLabel = "The file’s first rows";
    const actions = element("div", "actions", trying, all, again, pause, element("span", "last", download, menu));
    const onlyFailed = element("label", "switch", this.#onlyFailed, "Only failed");
    const filters = element("div", "filters", this.#search, onlyFailed);
    const standing = [this.#tally, this.#progress, this.#problem];
    const control = element("div", "sheet control", ...standing, actions, this.#inDownload);
    const size = `${counted(table.outline.rows.length, "row")}, ${counted(table.outline.columns.length, "column")}`;
    const title = [element("h2", "", table.file.name), element("small", "", size)];
    this.node = element(
      "main",
      "table-desk",
      element("header", "", button("link", "← All work", close), ...title),
      scroller,
      this.settings.node,
      element("div", "texts", control, filters, this.#rows, more),
    );
    Object.assign(this.node, { tabIndex: -1, ariaLabel: `Spreadsheet ${table.file.name}` });
    this.#progress.ariaLabel = "Rows done";
    filters.addEventListener("input", () => this.update());
  }

  /** Write the rows that `pick` takes from the standings, by the settings on screen, which may have yet to be read. */
  async write(pick = ({ unwritten }) => unwritten) {
    const { filling } = this;
    if (!this.#reading.requests) await this.read(0);
    if (filling !== this.filling || !this.#reading.requests) return;
    await writeRows(filling, pick(this.#standings()).filter(({ error }) => !error));
    announce(this.#problem.textContent || this.#tally.textContent);
  }

  /** Ask the server what each row now asks for. What it last said stays on screen until then. */
  async read(delay) {
    const { filling } = this;
    this.#reading.stop?.abort();
    const [stop, shown] = [new AbortController(), this.#reading.id === filling.id ? this.#reading.shown : undefined];
    const reading = (this.#reading = { id: filling.id, settings: JSON.stringify(filling.settings), stop, shown });
    setbacks.delete(filling.id);
    await new Promise((resolve) => setTimeout(resolve, delay));
    try {
      reading.shown = reading.requests = await readRequests(this.table, filling, stop.signal);
    } catch (error) {
      Object.assign(reading, { shown: undefined, error: error.message });
    }
    if (!stop.signal.aborted) this.update();
  }

  update() {
    const filling = lastChosen(this.table);
    const isOther = filling !== this.filling;
    this.filling = filling;
    if (isOther) this.#listed = this.table.outline.rows.map((row) => ({ ...row, id: row.number }));
    if (isOther || this.#reading.settings !== JSON.stringify(filling.settings)) {
      this.read(isOther ? 0 : TYPING_PAUSE_MS);
      this.#showPreview();
    }
    const focused = this.node.contains(document.activeElement) && document.activeElement;
    this.settings.update(filling, isWriting(filling));
    this.#showControl();
    this.#showRows();
    if (focused && (focused.hidden || focused.matches(":disabled"))) this.node.focus({ preventScroll: true });
  }

  /** The rows that ask for a text, by how they stand. One that a model failed on can be tried again. */
  #standings() {
    const asked = [...(this.#reading.shown?.values() ?? [])];
    const where = (test) => asked.filter((row) => test(cellOf(this.filling, row.number), row));
    return {
      asked,
      written: where(hasText),
      unwritten: where((cell, { error }) => !error && !hasText(cell)),
      outdated: where((cell, row) => !row.error && isOutdated(cell, row)),
      impossible: where((cell, { error }) => error && !hasText(cell)),
      failed: where((cell, row) => !row.error && !hasText(cell) && errorOf(cell, row)),
    };
  }

  #showControl() {
    const { filling, table } = this;
    const { shown, error } = this.#reading;
    const { asked, written, unwritten, outdated, impossible, failed } = this.#standings();
    const passedOver = table.outline.rows.length - asked.length;
    const parts = [
      `${written.length} of ${counted(asked.length, "row")} written`,
      failed.length && `${failed.length} failed`,
      impossible.length && `${impossible.length} impossible`,
      passedOver && `${passedOver} with nothing to write about`,
      isOtherTab(filling.writer) && "being written in another tab",
    ];
    this.#tally.textContent = shown ? parts.filter(Boolean).join(" · ") : error ? "" : "Reading the rows…";
    this.#progress.value = (written.length + failed.length + impossible.length) / (asked.length || 1);
    this.#problem.textContent = inPageWords(error ?? setbacks.get(filling.id) ?? "");
    const inFile = tallies(table);
    this.#inDownload.textContent = inFile.length ? `Your file, with ${inFile.join(", ")}. No other cell changes.` : "";
    this.#buttons.all.textContent = `Write the ${counted(unwritten.length, "row")}${written.length ? " left" : ""}`;
    this.#buttons.again.textContent = `Write again the ${counted(outdated.length, "row")} that changed`;
    const idle = !isWriting(filling);
    const wanted = {
      try: idle && !written.length && unwritten.length > TRIED_FIRST,
      all: idle && unwritten.length,
      again: idle && outdated.length,
      pause: !idle,
      download: inFile.length,
    };
    for (const [name, show] of Object.entries(wanted)) this.#buttons[name].hidden = !show;
  }

  /** A row with a text is listed whatever the settings make of it. */
  #showRows() {
    const { filling } = this;
    const [{ shown }, sought] = [this.#reading, this.#search.value.trim().toLowerCase()];
    const rows = this.#listed.filter(({ id, number, label }) => {
      const [cell, asked] = [cellOf(filling, number), shown?.get(number)];
      if (this.#views.get(id)?.node.contains(document.activeElement)) return true; // or it would go as it is mended
      if (this.#onlyFailed.checked ? !errorOf(cell, asked) : !asked && !hasText(cell)) return false;
      return `${number} ${label} ${cell.text}`.toLowerCase().includes(sought);
    });
    const only = (row) => ({ asked }) => asked.filter(({ number }) => number === row.number);
    const make = (row) => new RowView(row, filling, () => this.write(only(row)));
    const views = showViews(this.#rows, this.#views, rows.slice(0, this.#most), make);
    for (const view of views) view.update(shown?.get(view.record.number));
    this.#buttons.more.hidden = rows.length <= this.#most;
  }

  /** The columns that play a part come first, and empty ones are left out. */
  #showPreview() {
    const { columns, preview } = this.table.outline;
    const { into, sources, keywords_column: keywords, task } = this.filling.settings;
    const source = { summary: "to summarize", fit: "to fit" }[task] ?? "facts";
    const parts = [...sources.map((name) => [name, source]), [keywords, "keywords"], [into, "to fill"]];
    const partsOf = (name) => parts.filter(([column]) => column === name).map(([, part]) => part);
    const filled = columns.filter((name) => preview.some((row) => row[name]));
    const shown = [...new Set([...parts.map(([name]) => name), ...filled])].filter(Boolean);
    const heading = (name) => element("th", "", name, element("small", "", partsOf(name).join(" · ")));
    const rows = preview.map((row) => element("tr", "", ...shown.map((name) => element("td", "", row[name] ?? ""))));
    const head = element("thead", "", element("tr", "", ...shown.map(heading)));
    this.#preview.replaceChildren(head, element("tbody", "", ...rows));
  }
}
