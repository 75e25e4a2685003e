// A style file's fields, put into the form, where they can be seen and changed.

import { listed } from "./form-values.js";
import { addToNotice } from "./notices.js";

export function fillFromStyle(form, fileName, { keywords, prompt, words, avoid, known, per_word, ...fields }) {
  const now = form.state();
  const task = fields.task ?? form.task;
  const values = {
    ...fields,
    ...(prompt && { [task === "story" ? "about" : "instruction"]: prompt }),
    ...(words && { shortest: words[0], longest: words[1] }),
    ...(avoid && { avoid: [now.values.avoid.trim(), listed(avoid)].filter(Boolean).join(", ") }),
    ...(known && { known: listed(known) }),
    ...(per_word && { per_word: "yes" }),
  };
  for (const [name, value] of Object.entries(values)) if (typeof value === "number") values[name] = `${value}`;
  if (values.effort === "normal") values.effort = "";
  const added = keywords.filter(({ text }) => !now.keywords.some((own) => own.text === text));
  form.replace(`Read ${fileName}.`, { values, ...(added.length && { keywords: [...now.keywords, ...added] }) });
  const after = form.state().values;
  const unset = Object.keys(values).filter((name) => after[name] !== values[name]);
  if (unset.length) addToNotice(`The page has no place for these of its settings: ${unset.join(", ")}.`);
}
