// The light in the masthead. It sends "server-back" when a server that was away answers again.

import { find } from "./dom.js";

const LABELS = { loading: "Loading the model…", ready: "Ready", failed: "Model not loaded", away: "Server away" };
const POLL_MS = { ready: 3000, failed: 3000, loading: 1000, away: 1000 };
const PATIENCE_MS = 8000;
const light = find("#model");
let next = 0;

export function watchServer() {
  document.addEventListener("server-away", () => show("away"));
  document.addEventListener("visibilitychange", poll);
  poll();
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
