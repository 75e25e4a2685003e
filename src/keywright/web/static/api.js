// Calls to the server.

import { mayUseModel } from "./model-download.js";
import { askForToken, authorization, tokenDeclined } from "./token.js";

/** Why there is no answer. `keywords` holds the indexes of those at fault, and `fields` the limits that are. */
export class Refusal extends Error {
  constructor({ error, keywords = [], fields = [] }, status = 0) {
    super(error);
    Object.assign(this, { keywords, fields, status });
  }
}

function away() {
  document.dispatchEvent(new Event("server-away"));
  return new Refusal({ error: "the server is not answering; check that keywright serve is still running" });
}

export const call = async (path, body, signal) => (await post(path, body, signal)).json();

export const callForFile = async (path, body) => (await post(path, body)).blob();

let lastTurn = Promise.resolve();

/** Calls that need the model go one at a time: a browser has six connections, and waiting ones would use them up. */
export function inTurn(work, signal) {
  const before = lastTurn;
  const workIfAgreed = async () => {
    if (await mayUseModel()) return work();
    throw new Refusal({ error: "this needs the model, which is not downloaded" });
  };
  const turn = new Promise((resolve, reject) => {
    signal?.addEventListener("abort", () => reject(signal.reason));
    before.then(() => (signal?.aborted ? reject(signal.reason) : workIfAgreed().then(resolve, reject)));
  });
  lastTurn = Promise.allSettled([before, turn]);
  return turn;
}

/** Call `hear(name, data)` for each event of a request's writing. */
export const generate = (request, signal, hear) => stream("api/generate/stream", request, signal, hear);

export async function stream(path, body, signal, hear) {
  const response = await post(path, body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (;;) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    signal.throwIfAborted();
    if (done) throw away();
    const events = (unread + value).split("\n\n");
    unread = events.pop();
    for (const event of events.filter((event) => !event.startsWith(":"))) {
      const [, name, json] = event.match(/^event: (\w+)\ndata: (.*)$/s);
      if (name === "done") return;
      if (name === "error") throw new Refusal(JSON.parse(json), 200);
      hear(name, JSON.parse(json));
    }
  }
}

async function post(path, body, signal) {
  for (;;) {
    const sent = authorization();
    const headers = { "Content-Type": "application/json", ...sent };
    const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body), signal }).catch(() => {
      signal?.throwIfAborted();
      throw away();
    });
    if (response.ok) return response;
    if (response.status !== 401) {
      throw await response.json().then((record) => new Refusal(record, response.status), away);
    }
    const givenSince = sent.Authorization !== authorization().Authorization;
    if (!givenSince && (tokenDeclined() || !(await askForToken()))) {
      throw new Refusal({ error: "this server needs its token; choose “Enter the token” at the top" }, 401);
    }
  }
}
