// Spreadsheets: adding one, its card among the work, and opening it. The address names the one that is open.

import { button, counted, element, find } from "./dom.js";
import { offerUndo, reporting, tell } from "./notices.js";
import { TableDesk, tallies } from "./table-desk.js";
import { downloadFilled, fillingsOf, newTable, upgrade } from "./table-records.js";
import { isWriting } from "./table-writing.js";
import { askToKeep, childrenOf, everything, kept, remove, removeUndoably, save } from "./work.js";

const OPEN = "#table=";

let desk = null;

const open = ({ id }) => (location.hash = OPEN + id);

/** A failure stays on screen until it is dismissed, but not once the user has gone on to something else. */
const dismissFailure = () => find("#notice .problem") && find("#notice .dismiss").click();

const close = () => (location.hash = "");

export async function addTable(file) {
  const records = await newTable(file);
  const [table] = records;
  const texts = records.filter(({ kind }) => kind === "row");
  save(...records).then(askToKeep);
  const untouched = JSON.stringify(childrenOf(table));
  const message = `Opened ${file.name}${texts.length ? `, with ${counted(texts.length, "text")} from before` : ""}.`;
  offerUndo(message, () => remove(...records), () => JSON.stringify(childrenOf(table)) === untouched);
  open(table);
}

/** Show the spreadsheet that the address names, in the place of the form and the work. */
export function showTables(form) {
  const home = find("main");
  const show = () => {
    const table = location.hash.startsWith(OPEN) ? kept(location.hash.slice(OPEN.length)) : undefined;
    const shown = table?.version ? table : undefined;
    if (desk?.table === shown) return desk?.update();
    dismissFailure();
    desk?.node.remove();
    desk = shown && new TableDesk(shown, form, close);
    home.hidden = Boolean(desk);
    if (desk) home.after(desk.node);
    desk?.update();
    (desk?.node ?? find("#work")).focus({ preventScroll: true });
    scrollTo(0, 0);
  };
  addEventListener("hashchange", show);
  document.addEventListener("work-changed", show);
  document.addEventListener("server-back", () => desk?.read(0));
  document.addEventListener("submit", (event) => event.target === form.node && divert(event, form), { capture: true });
  show();
}

/** The form's Write is for one text: it would take a column's name in braces for words to use. */
function divert(event, form) {
  const typed = JSON.stringify([form.shownValues(), form.keywords.read(), form.fields.typing.value]).toLowerCase();
  const tables = everything().filter(({ kind, outline }) => kind === "table" && outline);
  const slots = tables.flatMap(({ file, outline }) => outline.columns.map((name) => [`{${name}}`, file.name]));
  const [slot, name] = slots.find(([slot]) => typed.includes(slot.toLowerCase())) ?? [];
  if (!desk && !slot) return dismissFailure();
  event.preventDefault();
  event.stopPropagation();
  if (desk) desk.write(); // by Ctrl+Enter
  else tell(`${slot} is a column of ${name}. Open that to write its rows, or take the braces out.`, { failed: true });
}

export class TableView {
  #tally = element("p", "hint");
  #download = button("quiet copy", "Download my file", reporting(() => downloadFilled(this.record)));

  constructor(record) {
    this.record = record;
    const { name } = record.file;
    const opening = button("chip", "Open", reporting(() => upgrade(record).then(() => open(record))));
    const deleting = button("quiet", "Delete", () => {
      find("#work").focus({ preventScroll: true });
      removeUndoably(`Deleted ${name}.`, record);
    });
    const footer = element("footer", "", opening, this.#download, deleting);
    this.node = element("article", "sheet table", element("header", "", element("h2", "", name)), this.#tally, footer);
    Object.assign(this.node, { tabIndex: -1, ariaLabel: name });
  }

  update() {
    const { record } = this;
    const unopened = record.version ? 0 : childrenOf(record).filter(({ results }) => results).length;
    const texts = unopened ? [counted(unopened, "text")] : tallies(record);
    const writing = fillingsOf(record).some(isWriting) ? ["being written"] : [];
    this.#tally.textContent = ["Spreadsheet", ...texts, ...writing].join(" · ");
    this.#download.hidden = !texts.length;
  }
}
