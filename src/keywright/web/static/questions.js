// A question that must be answered before the page goes on.

import { element, find } from "./dom.js";

/** Show a dialog. Returns the value of the button that closed it, which is empty after Esc or Cancel. */
export function answerTo(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

/** Whether the user, having read the `lines`, chose the button named `yes`. */
export async function confirmed(title, lines, yes) {
  const dialog = find("#question");
  find("h2", dialog).textContent = title;
  find("ul", dialog).replaceChildren(...lines.map((line) => element("li", "", line)));
  find("[value=yes]", dialog).textContent = yes;
  return (await answerTo(dialog)) === "yes";
}
