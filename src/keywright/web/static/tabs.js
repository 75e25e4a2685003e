// What this tab has to itself, and whether another is still open. A browser frees a tab's locks when it closes.
// It offers locks only to localhost and HTTPS; elsewhere, every other tab is taken to be open.

export const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** Whether this tab now holds `name`, until it closes. */
export const hold = (name) =>
  new Promise((resolve) => {
    const keep = (lock) => {
      resolve(Boolean(lock));
      return lock && new Promise(() => {});
    };
    const refused = () => resolve(false);
    (navigator.locks?.request(name, { ifAvailable: true }, keep) ?? Promise.reject()).catch(refused);
  });

export const thisTab = newId();
hold(thisTab);

const open = new Map();

/** Whether that is another tab, and open. When it closes, "work-changed" is sent. */
export function isOtherTab(id) {
  if (!id || id === thisTab) return false;
  if (!open.has(id)) {
    open.set(id, true);
    navigator.locks?.request(id, { mode: "shared" }, () => {
      open.set(id, false);
      document.dispatchEvent(new Event("work-changed"));
    }).catch(() => {});
  }
  return open.get(id);
}
