// The token of a shared server. It is asked for once, and after that only when the user asks or presses Write.

import { find } from "./dom.js";

const NAME = "keywright.token";
const dialog = find("#token-dialog");
const form = find("form", dialog);
const reminder = find("#enter-token");
let token = withStorage((storage) => storage.getItem(NAME));

export const authorization = () => (token ? { Authorization: `Bearer ${token}` } : {});

export const tokenDeclined = () => !reminder.hidden;

/** Resolves to whether one was given. */
export function askForToken() {
  if (!dialog.open) {
    find(".problem", dialog).textContent = token ? "That token was not accepted." : "";
    form.reset();
    dialog.returnValue = "";
    dialog.showModal();
  }
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(!tokenDeclined()), { once: true }));
}

dialog.addEventListener("close", () => {
  reminder.hidden = dialog.returnValue === "given";
  if (tokenDeclined()) return;
  token = form.elements.token.value.trim();
  withStorage((storage) => storage.setItem(NAME, token));
  document.dispatchEvent(new Event("server-back"));
});
find(".cancel", dialog).addEventListener("click", () => dialog.close());
reminder.addEventListener("click", askForToken);

/** The token lasts as long as the tab. Where storage is forbidden, it lasts until a reload. */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}
