// The light in the masthead, and the name of the model beside it.
// It sends "server-back" when a server that was away answers again.

import { element, find } from "./dom.js";
import { authorization } from "./token.js";

const LABELS = {
  absent: "Model not downloaded",
  loading: "Loading the model…",
  ready: "Ready",
  failed: "Model not loaded",
  away: "Server away",
};
const POLL_MS = { absent: 3000, ready: 3000, failed: 3000, loading: 1000, away: 1000 };
const PATIENCE_MS = 8000;
const light = find("#model");
const modelName = Object.assign(element("small"), { id: "model-name" });
let next = 0;

export function watchServer() {
  document.addEventListener("server-away", () => show("away"));
  document.addEventListener("visibilitychange", poll);
  document.addEventListener("server-back", nameModel);
  light.after(modelName);
  poll();
  nameModel();
}

/** A shared server tells only those who have its token. */
async function nameModel() {
  const headers = authorization();
  const listing = fetch("v1/models", { headers }).then((response) => response.json());
  const model = await listing.then(({ data }) => data?.[0], () => null);
  const machine = headers.Authorization ? "the server" : "this machine";
  modelName.textContent = model ? `${model.id}, ${model.local ? "on" : "not on"} ${machine}` : "";
  // With no plot to hold together, this is what the built-in model does best with a word list.
  if (model?.built_in) find("#story-kinds").prepend(find("#per-word"));
}

async function poll() {
  if (document.hidden) return;
  const health = fetch("health", { signal: AbortSignal.timeout(PATIENCE_MS) }).then((response) => response.json());
  show(await health.then(({ model }) => model ?? "away", () => "away"));
}

function show(state) {
  const before = light.dataset.state;
  clearTimeout(next);
  next = setTimeout(poll, POLL_MS[state]);
  if (state === before) return;
  light.dataset.state = state;
  light.textContent = LABELS[state];
  if (before === "away") document.dispatchEvent(new Event("server-back"));
}
