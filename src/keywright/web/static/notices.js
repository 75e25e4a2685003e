// The note at the top of the page: what failed, or what was just done and how to undo it.

import { announce, find } from "./dom.js";
import { inPageWords } from "./wording.js";

const SHOWN_MS = 12000;
const notice = find("#notice");
const undoing = [];
let fading = 0;
let typedIn = new Set(); // the text boxes, since the last offer to undo

export function tell(message, { failed = false, undoable = false } = {}) {
  clearTimeout(fading);
  find("p", notice).textContent = message;
  find("p", notice).classList.toggle("problem", failed);
  find(".undo", notice).hidden = !undoable;
  notice.hidden = false;
  announce(message);
  if (!failed) fading = setTimeout(() => (notice.hidden = !notice.matches(":hover, :focus-within")), SHOWN_MS);
}

/** `undo()` returns true if it spared later work. The offer lapses if `harmless()` turns false, when it could not. */
export function offerUndo(message, undo, harmless = () => true) {
  undoing.push({ message, undo, harmless, typedIn });
  typedIn = new Set();
  showUndo();
  tell(message, { undoable: true });
}

/** An event handler whose failure the user is told of. */
export function reporting(action) {
  return async (...given) => {
    try {
      await action(...given);
    } catch (error) {
      if (error.name !== "AbortError") tell(inPageWords(error.message), { failed: true });
    }
  };
}

function undoLast() {
  const last = undoing.pop();
  if (!last) return;
  typedIn = new Set([...typedIn, ...last.typedIn]);
  showUndo();
  if (!last.harmless()) return tell(`Not undone, because later work would be lost: ${last.message}`);
  tell(`${last.undo() === true ? "Undone, apart from what you have changed since" : "Undone"}: ${last.message}`);
}

function showUndo() {
  Object.assign(find("#undo"), { hidden: !undoing.length, title: undoing.at(-1)?.message ?? "" });
}

for (const button of [find("#undo"), find(".undo", notice)]) button.addEventListener("click", undoLast);
find(".dismiss", notice).addEventListener("click", () => (notice.hidden = true));
document.addEventListener("beforeinput", ({ target }) => typedIn.add(target));
document.addEventListener("keydown", (event) => {
  if (event.key?.toLowerCase() !== "z" || !(event.ctrlKey || event.metaKey) || event.shiftKey) return;
  // The browser's own undo takes back the last typing anywhere, so it is left only to a box that was just typed in.
  if (typedIn.has(event.target) || event.target.closest("dialog")) return;
  event.preventDefault();
  undoLast();
});

/** It stays until it is dismissed, as a failure does. */
export function addToNotice(message) {
  tell(`${find("#notice p").textContent} ${message}`, { failed: true, undoable: true });
}
