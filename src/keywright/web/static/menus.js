// A menu is a <details class="menu">. It closes on a choice, on Esc, and when the focus or a click goes elsewhere.

import { find } from "./dom.js";

function close(menu, refocus) {
  menu.open = false;
  if (refocus) find("summary", menu).focus();
}

function closeOthers({ target }) {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(target)) close(menu, false);
}

function closeOnChoice({ target }) {
  if (target.closest(".menu button")) close(target.closest(".menu"), true);
}

document.addEventListener("click", closeOthers);
document.addEventListener("focusin", closeOthers);
document.addEventListener("click", closeOnChoice, { capture: true }); // first, so that the choice may move the focus
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && find(".menu[open]")) close(find(".menu[open]"), true);
});
