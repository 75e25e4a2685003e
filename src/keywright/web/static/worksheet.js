// The dialog for a worksheet, and the definitions and questions that the model writes for it.

import { call, inTurn } from "./api.js";
import { find } from "./dom.js";
import { tell } from "./notices.js";
import { answerTo, confirmed } from "./questions.js";
import { inPageWords } from "./wording.js";

const dialog = find("#worksheet");
const { heading, format, glossary, completes, questions } = find("form", dialog).elements;

dialog.addEventListener("change", () => {
  completes.disabled = !glossary.checked;
  questions.disabled = format.value === "anki"; // a card has no passage
});

/** The `format` and `title` that the user chose, or nothing if she gave up. */
export async function askForSheet() {
  return (await answerTo(dialog)) && { format: format.value, title: heading.value.trim() };
}

/** The `glossary` and `questions` of that sheet, or nothing if she turned down what the model wrote. */
export async function studyAids(chosen) {
  const listed = chosen.flatMap(({ run }) => run.form.keywords).filter(({ definition }) => definition);
  const own = glossary.checked ? Object.fromEntries(listed.map(({ text, definition }) => [text, definition])) : {};
  const isGiven = (word) => Object.hasOwn(own, word);
  const isWhole = chosen.every(({ run }) => run.request.keywords.every(({ text }) => isGiven(text)));
  const defines = glossary.checked && completes.checked && !isWhole;
  const count = questions.disabled ? 0 : Number(questions.value);
  if (!defines && !count) return { glossary: own };

  const { level, known, language, avoid } = chosen[0].run.request;
  const texts = chosen.map(({ draft: { text }, run: { request: { keywords, inflect, any_case, language } } }) => {
    return { text, keywords, inflect, any_case, language };
  });
  tell("The model is writing for the worksheet…");
  const order = { texts, glossary: defines && own, questions: count, level, known, language, avoid };
  const aids = await inTurn(() => call("api/worksheet", order));
  const lines = [
    ...Object.entries(aids.glossary).flatMap(([word, meaning]) => (isGiven(word) ? [] : `${word}: ${meaning}`)),
    ...aids.questions.map(({ question, answer }) => `${question} – ${answer}`),
    ...aids.notes.map(inPageWords),
  ];
  if (!(await confirmed("Read what the model wrote", lines, "Use it"))) return null;
  return { glossary: { ...own, ...aids.glossary }, questions: aids.questions };
}
