// Texts on their way out of the page: to the clipboard, a file or a printer.

import { call, callForFile } from "./api.js";
import { button, counted, element, find } from "./dom.js";
import { reporting, tell } from "./notices.js";
import { confirmed } from "./questions.js";
import { carried } from "./spans.js";
import { doubtOf, rulesOf } from "./verdict.js";
import { inPageWords } from "./wording.js";
import { askForSheet, studyAids } from "./worksheet.js";

const MOST_FAULTS_LISTED = 6;
// By format. Those that are not here are printed.
const ENDINGS = { markdown: ".md", docx: ".docx", "gapfill-docx": ".docx", anki: "-anki.txt", gift: "-gift.txt" };

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(element("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** The buttons that download or print `chosen()`, a list of each `draft` with its `run`. */
export function exportButtons(chosen) {
  const actions = {
    "Download as text": () => downloadText(chosen()),
    "Download as Markdown": () => send(chosen(), "markdown"),
    "Download for Word": () => send(chosen(), "docx"),
    "Print a reading sheet": () => handOut(chosen(), "html"),
    "Print a gap-fill with answers": () => handOut(chosen(), "gapfill-html"),
    "Make a worksheet…": () => makeWorksheet(chosen()),
  };
  return Object.entries(actions).map(([label, action]) => {
    return button("", label, reporting(() => (chosen().length ? action() : tell("No drafts are shown."))));
  });
}

function nameOf([{ run }], title) {
  return (title || run.request.keywords[0]?.text)?.replace(/[^\p{L}\p{N}]+/gu, "-") ?? "text";
}

function downloadText(chosen) {
  download(`${nameOf(chosen)}.txt`, chosen.map(({ draft }) => `${draft.text}\n`).join("\n"));
}

/** `extras` may have a `title`, a `glossary` and `questions`. */
async function send(chosen, format, extras = {}) {
  const drafts = chosen.map(({ draft: { text }, run: { request: { keywords, inflect, any_case, language } } }) => {
    return { text, request: { keywords, inflect, any_case, language } };
  });
  const file = await callForFile("api/page/download", { format, drafts, ...extras });
  if (format in ENDINGS) download(nameOf(chosen, extras.title) + ENDINGS[format], file);
  else print(file);
}

async function handOut(chosen, format) {
  if (await areFit(chosen)) await send(chosen, format);
}

async function makeWorksheet(chosen) {
  const sheet = await askForSheet();
  if (!sheet || !(await areFit(chosen))) return;
  // She may edit a draft while the model reads it, and the answers are those of the text that it read.
  const read = chosen.map(({ draft: { text }, run }) => ({ draft: { text }, run }));
  const aids = await studyAids(read);
  if (aids) await send(read, sheet.format, { title: sheet.title, ...aids });
}

/** Whether they keep their rules, or else the user wants them all the same. */
async function areFit(chosen) {
  const faults = [];
  for (const each of chosen) faults.push(await faultsOf(each));
  const broken = faults.filter((messages) => messages.length).length;
  if (!broken) return true;
  const label = (place) => (chosen.length > 1 ? `Text ${place + 1}: ` : "");
  const lines = faults.flatMap((messages, place) => messages.map((message) => label(place) + inPageWords(message)));
  const more = lines.splice(MOST_FAULTS_LISTED).length;
  const title = `${counted(broken, "draft")} ${broken > 1 ? "break" : "breaks"} a rule`;
  return confirmed(title, more ? [...lines, `And ${more} more.`] : lines, "Go on anyway");
}

async function faultsOf({ draft: { text, verdict, tested }, run }) {
  const { faults } = verdict.text === text ? verdict : await call("api/page/review", { request: rulesOf(run), text });
  const unsupported = tested ? carried(tested.claims, tested.text, text).filter(({ supported }) => !supported) : [];
  return [...faults.map(({ message }) => message), ...unsupported.map((claim) => doubtOf(claim, text))];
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

export async function copy(text, done = "Copied.") {
  try {
    await navigator.clipboard.writeText(text);
    tell(done);
  } catch {
    // Browsers offer that clipboard only to localhost and HTTPS.
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    tell(document.execCommand("copy") ? done : "The browser would not copy it.");
    document.removeEventListener("copy", fill);
  }
}
