// The light in the masthead.

import { modelState } from "./api.js";
import { find } from "./dom.js";

const LABELS = { loading: "Loading the model…", ready: "Ready", failed: "Model not loaded", away: "Server away" };
const POLL_MS = 1000;

export class ModelStatus {
  #next = 0;

  async refresh() {
    const state = await modelState();
    const light = find("#model");
    if (state !== light.dataset.state) {
      light.dataset.state = state;
      light.textContent = LABELS[state];
    }
    clearTimeout(this.#next);
    if (state === "loading" || state === "away") this.#next = setTimeout(() => this.refresh(), POLL_MS);
  }
}
