// A spreadsheet of requests. Each row is kept as it is written, so a closed tab loses none.

import { call, callForFile, inTurn } from "./api.js";
import { announce, counted, element, find, fromTemplate, onClicks } from "./dom.js";
import { download } from "./exports.js";
import { offerUndo, reporting } from "./notices.js";
import { runTitle } from "./run.js";
import { inPageWords } from "./wording.js";
import { askToKeep, childrenOf, everything, kept, newId, remove, removeUndoably, save } from "./work.js";

const TRIED_FIRST = 3;
const ROWS_OWN_FAILURES = [413, 422, 500];

/** The form gives what the columns leave out, as the flags of `batch` do. */
async function readBy(form, file) {
  await form.keywords.commit();
  const defaults = { ...(await form.order()).request, n: undefined };
  try {
    return { defaults, reading: await call("api/page/table", { file, defaults }), error: "" };
  } catch (error) {
    if (error.status !== 422) throw error;
    return { defaults, reading: null, error: error.message };
  }
}

export async function addTable(file, form) {
  const table = { id: newId(), kind: "table", created: Date.now(), file, ...(await readBy(form, file)) };
  const rows = finishedBefore(table);
  save(table, ...rows).then(askToKeep);
  offerUndo(`Opened ${file.name}.`, () => remove(table, ...rows), () => childrenOf(table).length <= rows.length);
  find("#runs .table")?.focus();
}

/** A file that is mended and dropped again keeps the rows that are unchanged. */
function finishedBefore({ id, file, reading }) {
  const keys = new Set(reading?.rows.map(({ key }) => key));
  const fits = ({ results, key, parent }) => results && keys.has(key) && kept(parent)?.file.name === file.name;
  return everything().filter(fits).map((row) => ({ ...row, id: `${id}/${row.key}`, parent: id }));
}

export class TableView {
  node = fromTemplate("table");
  #stop = null;
  #problem = "";
  #shown = [];

  constructor(record, { form }) {
    this.record = record;
    find("h2", this.node).textContent = record.file.name;
    this.node.setAttribute("aria-label", `Spreadsheet ${record.file.name}`);
    onClicks(this.node, {
      try: () => this.#write(this.#unwritten().slice(0, TRIED_FIRST)),
      all: () => this.#write(this.#unwritten()),
      pause: () => this.#stop.abort(),
      reread: reporting(async () => {
        const { defaults, reading, error } = record;
        save(Object.assign(record, await readBy(form, record.file)));
        offerUndo(`Read ${record.file.name} again.`, () => save(Object.assign(record, { defaults, reading, error })));
      }),
      xlsx: reporting(() => this.#download("xlsx")),
      csv: reporting(() => this.#download("csv")),
      delete: () => {
        this.#stop?.abort();
        find("#work").focus({ preventScroll: true });
        removeUndoably(`Deleted ${record.file.name}.`, record);
      },
    });
  }

  update() {
    const { defaults, reading, error } = this.record;
    const outcomes = this.#rows().map((row) => this.#outcome(row));
    const answers = outcomes.map((outcome) => outcome?.results ?? outcome?.error);
    const now = [defaults, reading, error, this.#stop, this.#problem, ...answers];
    if (now.every((part, place) => part === this.#shown[place])) return;
    this.#shown = now;

    const [left, written] = [this.#unwritten().length, outcomes.filter((outcome) => outcome?.results).length];
    const failed = outcomes.filter((outcome) => outcome?.error).length;
    const tally = `${written} of ${counted(outcomes.length, "row")} written${failed ? `, ${failed} failed` : ""}`;
    find(".facts", this.node).textContent = reading ? tally : "";
    Object.assign(find("progress", this.node), { max: outcomes.length || 1, value: written + failed });
    find(".failure", this.node).textContent = inPageWords(error || this.#problem);
    const columns = [...(reading?.columns ?? []), { name: "From the form", meaning: inBrief(defaults) }];
    find(".columns", this.node).replaceChildren(...columns.flatMap(columnParts));
    find(".rows", this.node).replaceChildren(...this.#rows().map((row, place) => rowItem(row, outcomes[place])));
    find(".all", this.node).textContent = `Write the ${counted(left, "row")}${written ? " left" : ""}`;

    const hadFocus = this.node.contains(document.activeElement);
    const idle = !this.#stop;
    const shown = { try: idle && !written && left > TRIED_FIRST, all: idle && left, pause: !idle, reread: idle };
    Object.assign(shown, { xlsx: written, csv: written, rows: reading });
    for (const [name, show] of Object.entries(shown)) find(`.${name}`, this.node).hidden = !show;
    if (hadFocus && document.activeElement.hidden) this.node.focus({ preventScroll: true });
  }

  #rows() {
    return this.record.reading?.rows ?? [];
  }

  /** Rows are kept by their request, so reading the file again keeps those that it leaves unchanged. */
  #outcome(row) {
    return row.error ? row : kept(`${this.record.id}/${row.key}`);
  }

  #unwritten() {
    return this.#rows().filter((row) => !row.error && !this.#outcome(row)?.results);
  }

  async #write(rows) {
    const { id } = this.record;
    const { signal } = (this.#stop = new AbortController());
    this.#problem = "";
    this.update();
    try {
      for (const row of rows) {
        if (this.#outcome(row)?.results) continue; // by another tab
        const outcome = await inTurn(() => call("api/generate", row.request, signal), signal).then(
          (results) => ({ results: [results].flat(), error: null }),
          (error) => (ROWS_OWN_FAILURES.includes(error.status) ? { error: error.message } : Promise.reject(error)),
        );
        if (!kept(id)) break;
        await save({ id: `${id}/${row.key}`, kind: "row", parent: id, key: row.key, ...outcome });
      }
    } catch (error) {
      if (!signal.aborted) this.#problem = `paused, with nothing lost: ${error.message}`;
    }
    this.#stop = null;
    this.update();
    announce(this.#problem || find(".facts", this.node).textContent);
  }

  async #download(format) {
    const { file, defaults } = this.record;
    const outcomes = this.#rows().map((row) => this.#outcome(row)).filter((outcome) => outcome?.kind === "row");
    const results = await callForFile("api/page/table-results", { file, defaults, outcomes, format });
    download(`${file.name.replace(/\.\w+$/, "")}-texts.${format}`, results);
  }
}

function inBrief(request) {
  const { words, avoid, level, prompt } = request;
  const length = words && `${[words].flat().join("–")} words`;
  const parts = [runTitle({ request: { ...request, prompt: "" } }), prompt && `“${prompt}”`, length, level];
  return [...parts, avoid && `avoid ${avoid.join(", ")}`].filter(Boolean).join(" · ");
}

function columnParts({ name, meaning }) {
  return [element("dt", "", name), element("dd", "", meaning)];
}

function rowItem({ place, label }, outcome) {
  const texts = outcome?.results?.map(({ text }) => Object.assign(element("p", "", text), { dir: "auto" })) ?? [];
  const problem = element("p", "problem", inPageWords(outcome?.error ?? ""));
  return element("li", "", element("small", "", [place, label].filter(Boolean).join(" · ")), ...texts, problem);
}
