// The note at the top of the page: what failed, or what was just done and how to undo it.

import { announce, find } from "./dom.js";
import { inPageWords } from "./wording.js";

const SHOWN_MS = 12000;
const notice = find("#notice");
const undoing = [];
let fading = 0;

export function tell(message, { failed = false, undoable = false } = {}) {
  clearTimeout(fading);
  find("p", notice).textContent = message;
  find("p", notice).classList.toggle("problem", failed);
  find(".undo", notice).hidden = !undoable;
  notice.hidden = false;
  announce(message);
  if (!failed) fading = setTimeout(() => (notice.hidden = !notice.matches(":hover, :focus-within")), SHOWN_MS);
}

/** The offer lapses if `harmless()` turns false, when undoing would take later work with it. */
export function offerUndo(message, undo, harmless = () => true) {
  undoing.push({ message, undo, harmless });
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
  const harmless = last.harmless();
  if (harmless) last.undo();
  showUndo();
  tell(`${harmless ? "Undone" : "Not undone, because later work would be lost"}: ${last.message}`);
}

function showUndo() {
  Object.assign(find("#undo"), { hidden: !undoing.length, title: undoing.at(-1)?.message ?? "" });
}

for (const button of [find("#undo"), find(".undo", notice)]) button.addEventListener("click", undoLast);
find(".dismiss", notice).addEventListener("click", () => (notice.hidden = true));
document.addEventListener("keydown", (event) => {
  if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || event.shiftKey) return;
  if (event.target.matches("textarea, input:not([type=radio], [type=checkbox])")) return; // these have their own
  event.preventDefault();
  undoLast();
});
