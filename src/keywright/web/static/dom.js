// Small helpers for the document. Text only ever enters it as text.

export const find = (selector, within = document) => within.querySelector(selector);

export const fromTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export function setVariables(node, variables) {
  for (const [name, value] of Object.entries(variables)) node.style.setProperty(`--${name}`, value);
  return node;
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

export function copyOnClick(button, text) {
  const label = button.textContent;
  button.addEventListener("click", async () => {
    button.style.minWidth = `${button.offsetWidth}px`;
    button.textContent = (await copy(text)) ? "Copied" : "Not copied";
    announce(button.textContent);
    setTimeout(() => (button.textContent = label), 1500);
  });
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Browsers offer that clipboard only to localhost and HTTPS.
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return copied;
  }
}
