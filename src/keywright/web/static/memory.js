// What this tab remembers across a reload. Storage may be full or forbidden, and the page works without it.

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`keywright.${name}`));
  } catch {
    return null;
  }
}

export function remember(name, value) {
  try {
    sessionStorage.removeItem(`keywright.${name}`);
    sessionStorage.setItem(`keywright.${name}`, JSON.stringify(value));
  } catch {
    // It is then forgotten at a reload.
  }
}
