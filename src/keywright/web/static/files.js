// Files that are chosen or dropped. The server reads them; this decides what each one is for.

import { call } from "./api.js";
import { find } from "./dom.js";
import { bringIn } from "./importing.js";
import { addToNotice, reporting, tell } from "./notices.js";
import { fillFromStyle } from "./style-file.js";
import { addTable } from "./table.js";

const MAX_BYTES = 20 * 2 ** 20;
const ACCEPTED = { table: ".xlsx,.csv,.tsv,.txt", work: ".json", style: ".toml,.json", list: "", known: "" };
const DOCUMENTS = ".txt,.md,.html,.htm,.docx,.pdf,text/*";
const FIELD_OF_TASK = { story: "document", summary: "document", text: "facts", fit: "text" };

/** An element's `data-file` says what a file dropped on it, or chosen by its `.choose`, is for. */
export function acceptFiles(form) {
  const chooser = find("#file");
  let chosenFor;

  const open = reporting(async (files, purpose, dropped = false) => {
    if (files.length !== 1) throw new Error("drop one file at a time");
    const [file] = files;
    if (/\.(xls[xmb]?|csv|tsv|ods|numbers)$/i.test(file.name) && ACCEPTED[purpose] !== "") purpose = "table";
    if (/\.toml$/i.test(file.name)) purpose = "style";
    purpose ??= /\.json$/i.test(file.name) ? "work" : FIELD_OF_TASK[form.task];
    tell(`Reading ${file.name}…`);
    if (purpose === "work") return bringIn(file, form);
    const upload = await encoded(file);
    if (purpose === "style") return fillFromStyle(form, file.name, await call("api/page/style", { file: upload }));
    const list = purpose === "list" && (await call("api/page/list-file", { file: upload, dropped }));
    if (list.instead) purpose = list.instead === "table" ? "table" : FIELD_OF_TASK[form.task];
    if (purpose === "table") return addTable(upload);
    const read = purpose === "list" ? list : await readText(upload, purpose);
    const task = purpose === "document" ? "summary" : form.task;
    if (purpose === "list") form.keywords.addList(read);
    else form.replace(`Read ${file.name}.`, { values: { task, [purpose]: read.text } });
    if (read.notes.length) addToNotice(`In it, ${read.notes.join("; ")}.`);
  });

  for (const choose of document.querySelectorAll(".choose")) {
    choose.addEventListener("click", () => {
      chosenFor = choose.closest("[data-file]").dataset.file;
      Object.assign(chooser, { accept: ACCEPTED[chosenFor] ?? DOCUMENTS, value: "" }).click();
    });
  }
  chooser.addEventListener("change", () => chooser.files.length && open([...chooser.files], chosenFor));
  // The whole page takes a drop, or a near miss would leave the page to show the file.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      const purpose = event.target.closest("[data-file]")?.dataset.file;
      if (type === "drop") open([...event.dataTransfer.files], purpose, true);
    });
  }
}

function readText(file, purpose) {
  return purpose === "known" ? call("api/page/list-file", { file, known: true }) : call("api/page/document", { file });
}

function encoded(file) {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is over the page's limit of 20 MiB; split it into parts`);
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.split("base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} could not be opened; choose a file, not a folder`));
    reader.readAsDataURL(file);
  });
}
