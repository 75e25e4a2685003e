// The API's reference page, drawn from its OpenAPI description.

import { button, element, find } from "./dom.js";

const api = await (await fetch("openapi.json")).json();

const prose = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
const joined = (lists, between) => lists.flatMap((parts, index) => (index ? [between, ...parts] : parts));

function typeOf(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").pop();
    return [Object.assign(element("a", "", name), { href: `#${name}` })];
  }
  if (schema.anyOf) return joined(schema.anyOf.map(typeOf), " or ");
  if (schema.enum) return [schema.enum.join(" | ")];
  if (schema.type === "array") return ["list of ", ...typeOf(schema.items ?? schema.prefixItems[0])];
  return [[schema.type].flat().join(" or ")];
}

function definitions(rows) {
  const row = ([term, description, schema]) => [
    element("dt", "", term),
    element("dd", "", ...prose(description), " ", element("small", "", ...typeOf(schema))),
  ];
  return element("dl", "", ...rows.flatMap(row));
}

function trial(method, path, examples) {
  const body = examples.length ? Object.assign(element("textarea"), { rows: 4, spellcheck: false }) : null;
  const offer = ({ summary, value }) => button("chip", summary, () => (body.value = JSON.stringify(value)));
  const offers = examples.map(offer);
  offers[0]?.click();
  const send = element("button", "primary", "Send");
  const output = Object.assign(element("pre"), { tabIndex: 0 });
  let sending = new AbortController();
  body?.setAttribute("aria-label", `Body for ${path}`);
  send.addEventListener("click", async () => {
    sending.abort();
    const { signal } = (sending = new AbortController());
    output.textContent = "Waiting…";
    try {
      const headers = { "Content-Type": "application/json", Authorization: `Bearer ${find("#token input").value}` };
      const response = await fetch(`.${path}`, { method, headers, body: body?.value, signal });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      output.textContent = `${response.status} ${response.statusText}\n\n`;
      for (let piece; !(piece = await reader.read()).done; ) output.append(piece.value);
    } catch (error) {
      if (!signal.aborted) output.textContent = error.message;
    }
  });
  return [...(body ? [element("div", "examples", ...offers), body] : []), send, output];
}

function section(title, description, ...parts) {
  const heading = [element("h2", "", title), element("p", "", ...prose(description))];
  return find("main").appendChild(element("section", "sheet", ...heading, ...parts));
}

find("#version").textContent = api.info.version;
find("#token").hidden = !api.security.length;
for (const [path, operations] of Object.entries(api.paths)) {
  for (const [verb, { description, requestBody, responses }] of Object.entries(operations)) {
    const method = verb.toUpperCase();
    const answers = Object.entries(responses).map(([status, answer]) => {
      return [status, answer.description, Object.values(answer.content)[0].schema];
    });
    const examples = Object.values(requestBody?.content["application/json"].examples ?? {});
    section(`${method} ${path}`, description, definitions(answers), ...trial(method, path, examples));
  }
}
for (const [name, { description, properties }] of Object.entries(api.components.schemas)) {
  const fields = Object.entries(properties).map(([field, schema]) => [field, schema.description, schema]);
  section(name, description, definitions(fields)).id = name;
}
