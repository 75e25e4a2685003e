// Calls to the server.

import { askForToken, authorization } from "./token.js";

/** Why there is no answer. `keywords` holds the indexes of those at fault. */
export class Refusal extends Error {
  constructor({ error, keywords = [] }, status = 0) {
    super(error);
    this.keywords = keywords;
    this.status = status;
  }
}

const AWAY = { error: "the server is not answering; check that keywright serve is still running" };

/** "loading", "ready" or "failed", or "away" if the server cannot be reached. */
export async function modelState() {
  try {
    return (await (await fetch("health")).json()).model;
  } catch {
    return "away";
  }
}

/** The lengths that a request would be written in. Throws a `Refusal` if it cannot be met. */
export async function check(request, signal) {
  const answer = await (await post("api/check", request, signal)).json();
  if (!answer.feasible) throw new Refusal(answer, 422);
  return answer.words;
}

/** Yield [name, data] for each event of a request's writing. */
export async function* generate(request, signal) {
  const response = await post("api/generate/stream", request, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (;;) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    signal.throwIfAborted();
    if (done) throw new Refusal(AWAY);
    const events = (unread + value).split("\n\n");
    unread = events.pop();
    for (const event of events) {
      const [, name, json] = event.match(/^event: (\w+)\ndata: (.*)$/s);
      if (name === "done") return;
      if (name === "error") throw new Refusal(JSON.parse(json));
      yield [name, JSON.parse(json)];
    }
  }
}

async function post(path, request, signal) {
  for (;;) {
    const headers = { "Content-Type": "application/json", ...authorization() };
    const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(request), signal }).catch(() => {
      signal.throwIfAborted();
      throw new Refusal(AWAY);
    });
    if (response.ok) return response;
    if (response.status !== 401 || !(await askForToken())) {
      throw new Refusal(await response.json().catch(() => AWAY), response.status);
    }
  }
}
