// Texts on their way out of the page: to the clipboard, a file or a printer.

import { callForFile } from "./api.js";
import { button, element, find } from "./dom.js";
import { reporting, tell } from "./notices.js";

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(element("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** The buttons that download or print `chosen()`, a list of texts with their requests. */
export function exportButtons(chosen) {
  const name = () => chosen()[0].request.keywords[0]?.text.replace(/[^\p{L}\p{N}]+/gu, "-") ?? "text";
  const formatted = (format) => {
    const drafts = chosen().map(({ text, request: { keywords, inflect, any_case } }) => {
      return { text, request: { keywords, inflect, any_case } };
    });
    return callForFile("api/page/download", { format, drafts });
  };
  const actions = {
    "Download as text": () => download(`${name()}.txt`, chosen().map(({ text }) => `${text}\n`).join("\n")),
    "Download as Markdown": async () => download(`${name()}.md`, await formatted("markdown")),
    "Download for Word": async () => download(`${name()}.docx`, await formatted("docx")),
    "Print a reading sheet": async () => print(await formatted("html")),
    "Print a gap-fill with answers": async () => print(await formatted("gapfill-html")),
  };
  return Object.entries(actions).map(([label, action]) => {
    return button("", label, reporting(() => (chosen().length ? action() : tell("No drafts are shown."))));
  });
}

function print(sheet) {
  const frame = Object.assign(element("iframe", "unseen"), { id: "printed", title: "The printed sheet", tabIndex: -1 });
  frame.src = URL.createObjectURL(new Blob([sheet], { type: "text/html;charset=utf-8" }));
  frame.addEventListener("load", () => {
    URL.revokeObjectURL(frame.src);
    frame.contentWindow.print();
  });
  find("#printed")?.remove();
  document.body.append(frame);
}

export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    tell("Copied.");
  } catch {
    // Browsers offer that clipboard only to localhost and HTTPS.
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    tell(document.execCommand("copy") ? "Copied." : "The browser would not copy it.");
    document.removeEventListener("copy", fill);
  }
}
