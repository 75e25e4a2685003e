// Small helpers for the document. Text only ever enters it as text.

export const find = (selector, within = document) => within.querySelector(selector);

export const fromTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export function button(className, label, onclick) {
  return Object.assign(element("button", className, ...[label].flat()), { type: "button", onclick });
}

/** Give the buttons within `node` their actions, by class. */
export function onClicks(node, actions) {
  for (const [name, action] of Object.entries(actions)) find(`.${name}`, node).addEventListener("click", action);
}

export function setVariables(node, variables) {
  for (const [name, value] of Object.entries(variables)) node.style.setProperty(`--${name}`, value);
  return node;
}

/** Make `parent` show one view for each record, in order. `views` keeps them, so that none loses its focus. */
export function showViews(parent, views, records, make) {
  const wanted = new Set(records.map(({ id }) => id));
  for (const [id, { node }] of views) if (!wanted.has(id)) node.remove();
  records.forEach((record, place) => {
    if (views.get(record.id)?.record !== record) {
      views.get(record.id)?.node.remove();
      views.set(record.id, make(record));
    }
    const { node } = views.get(record.id);
    if (parent.children[place] !== node) parent.insertBefore(node, parent.children[place] ?? null);
  });
  return records.map(({ id }) => views.get(id));
}

/** Say something to a screen reader. */
export function announce(message) {
  find("#announcer").textContent = message;
}

/** Call `move` while the pointer that went down on `node` is held, and `end` when it is let go. */
export function followPointer(node, down, move, end = () => {}) {
  node.setPointerCapture(down.pointerId);
  const held = new AbortController();
  const { signal } = held;
  signal.addEventListener("abort", end);
  node.addEventListener("pointermove", move, { signal });
  node.addEventListener("lostpointercapture", () => held.abort(), { signal });
}
