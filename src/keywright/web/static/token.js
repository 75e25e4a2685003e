// The token of a shared server, asked for when the server first wants it.

import { find } from "./dom.js";
import { recall, remember } from "./memory.js";

let token = recall("token");

export const authorization = () => (token ? { Authorization: `Bearer ${token}` } : {});

/** Resolves to whether one was given. */
export function askForToken() {
  const dialog = find("#token-dialog");
  const form = find("form", dialog);
  if (!dialog.open) {
    find(".problem", dialog).textContent = token ? "That token was not accepted." : "";
    form.reset();
    dialog.showModal();
  }
  return new Promise((resolve) => {
    const asked = new AbortController();
    const answer = (given) => {
      asked.abort();
      resolve(given);
    };
    const accept = () => {
      token = form.elements.token.value.trim();
      remember("token", token);
      answer(true);
    };
    form.addEventListener("submit", accept, { signal: asked.signal });
    dialog.addEventListener("cancel", () => answer(false), { signal: asked.signal });
  });
}
