// The server names fields and flags. The page names its own controls.

import { find } from "./dom.js";

const PLAIN_START = /^[a-z](?=[a-z]*[ :])/; // not a quotation, a field or a file's name
const QUOTED_OR_NAME = /"[^"]*"| \(--[a-z-]+\)|(?:pass )?--([a-z-]+)|\b([a-z]+_[a-z]+|inflect)\b/g;

export function inPageWords(message) {
  const sentence = message.replace(PLAIN_START, (letter) => letter.toUpperCase());
  return sentence.replace(QUOTED_OR_NAME, (found, flag, field) => {
    if (found.startsWith('"')) return found;
    if (!flag && !field) return "";
    if (flag === "keywords-file") return "put keywords in the form";
    const control = find(`#request [name="${field ?? flag.replaceAll("-", "_")}"]`);
    const label = control?.closest("label")?.textContent.trim().split("\n")[0];
    return label ? `“${label}”${control.closest(".options") ? " under More options" : ""}` : found;
  });
}
