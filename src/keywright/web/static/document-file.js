// Filling the document from a file that is chosen or dropped. The file is read here, in the browser.

import { find } from "./dom.js";

const MAX_BYTES = 8 * 2 ** 20;

export function acceptDocuments(onText) {
  const chooser = find("#file");
  const problem = find("#file-problem");

  async function open(files) {
    try {
      if (files.length > 1) throw new Error("a summary is of one document; drop one file");
      onText(await plainText(files[0]));
      problem.textContent = "";
    } catch (error) {
      onText(null);
      problem.textContent = error.message;
    }
    chooser.value = "";
  }

  find("#choose-file").addEventListener("click", () => chooser.click());
  find("#document").addEventListener("input", () => (problem.textContent = ""));
  chooser.addEventListener("change", () => chooser.files.length && open(chooser.files));
  // The whole page takes a drop, or a near miss would leave the page to show the file.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") open(event.dataTransfer.files);
    });
  }
}

async function plainText(file) {
  if (file.size > MAX_BYTES) throw new Error(`the file ${file.name} is over the limit of 8 MiB; split it into parts`);
  const notText = new Error(`the file ${file.name} is not plain text in UTF-8; save it as that, or paste its text`);
  let text;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw notText;
  }
  if (text.includes("\0") || /^(%PDF-|\{\\rtf)/.test(text)) throw notText;
  if (!text.trim()) throw new Error(`the file ${file.name} is empty; choose another`);
  return text;
}
