// Writing runs, one after another. Nothing but its own Stop ends one.

import { generate, inTurn } from "./api.js";
import { announce, counted, find, fromTemplate } from "./dom.js";
import { draftRecord } from "./draft.js";
import { tell } from "./notices.js";
import { thisTab } from "./tabs.js";
import { childrenOf, kept, newId, remove, save } from "./work.js";

const SLOW_START_MS = 600;

/** By run id, the `sheet` that shows its progress and the controller that can `stop` it. */
export const inProgress = new Map();

let lastCreated = 0;

export function runRecord({ request, form }) {
  lastCreated = Math.max(Date.now(), lastCreated + 1); // runs made together keep their order
  return { id: newId(), kind: "run", created: lastCreated, request, form };
}

/** Start the orders that are not being written already. The first stands highest. Returns their runs. */
export function startWriting(orders) {
  const underWay = [...inProgress.keys()].map((id) => JSON.stringify(kept(id)?.request));
  const fresh = orders.filter(({ request }) => !underWay.includes(JSON.stringify(request)));
  if (fresh.length < orders.length) tell("That is being written already.");
  const runs = fresh.toReversed().map(runRecord).reverse();
  runs.forEach(write);
  if (runs.length) save(...runs);
  return runs;
}

async function write(run) {
  const [sheet, stop] = [fromTemplate("draft-in-progress"), new AbortController()];
  const { n = 1, task } = run.request;
  let [written, slowStart] = [0, 0];

  function show(stage, { text = "", fraction } = {}) {
    clearTimeout(slowStart);
    find("h3", sheet).textContent = stage;
    find(".prose", sheet).textContent = text;
    if (fraction) find("progress", sheet).value = fraction;
    else find("progress", sheet).removeAttribute("value");
  }

  function doing() {
    if (task === "fit") return "Fitting…";
    return n > 1 ? `Writing draft ${written + 1} of ${n}…` : "Writing…";
  }

  function hear(name, data) {
    if (name === "queued" && data.ahead) {
      show(`Waiting behind ${counted(data.ahead, "other request")}…`);
    } else if (name === "queued" || name === "loading") {
      // With its model already loaded, a request passes this stage too quickly for it to be worth naming.
      show("Starting…");
      slowStart = setTimeout(() => show("Loading the model. The first time, it is downloaded…"), SLOW_START_MS);
    } else if (name === "progress") {
      show(doing(), data);
    } else if (name === "result") {
      if (++written < n) show(doing());
      save(Object.assign(run, { seed: data.seed }), draftRecord(run, data));
      announce(n > 1 ? `Draft ${written} of ${n} is ready` : "The text is ready");
    }
  }

  inProgress.set(run.id, { sheet, stop });
  run.writingTab = thisTab;
  find(".stop", sheet).addEventListener("click", () => stop.abort());
  show("Waiting its turn…");
  announce("Writing");
  try {
    await inTurn(() => generate(run.request, stop.signal, hear), stop.signal);
  } catch (error) {
    if (stop.signal.aborted) announce("Stopped");
    else announce((run.error = error.message));
  }
  clearTimeout(slowStart);
  const hadFocus = sheet.contains(document.activeElement) && sheet.parentNode;
  inProgress.delete(run.id);
  run.writingTab = null;
  sheet.remove();
  if (stop.signal.aborted && !childrenOf(run).length) remove(run);
  else if (kept(run.id)) save(run);
  if (hadFocus) (find("article", hadFocus) ?? find("#write")).focus({ preventScroll: true });
}

document.addEventListener("work-changed", () => {
  for (const [id, { stop }] of inProgress) if (!kept(id)) stop.abort(); // it was deleted
});
