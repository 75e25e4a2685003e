// A menu is a <details class="menu">. It closes on a choice, on Esc, and when the focus or a click goes elsewhere.

import { find } from "./dom.js";

const MARGIN_PX = 8;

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

/** A menu hangs below its button, and is moved by as much as would lie off the screen. */
function keepOnScreen({ target }) {
  if (!target.matches(".menu[open]")) return;
  const list = find(":scope > div", target);
  list.style.translate = "";
  const { left, bottom } = list.getBoundingClientRect();
  const overhang = bottom + MARGIN_PX - document.documentElement.clientHeight;
  list.style.translate = `${Math.max(MARGIN_PX - left, 0)}px ${-Math.max(overhang, 0)}px`;
}

document.addEventListener("toggle", keepOnScreen, { capture: true }); // it does not bubble
document.addEventListener("click", closeOthers);
document.addEventListener("focusin", closeOthers);
document.addEventListener("click", closeOnChoice, { capture: true }); // first, so that the choice may move the focus
document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && find(".menu[open]")) close(find(".menu[open]"), true);
});
