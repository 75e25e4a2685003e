// Writing through any chat window: the form goes out as a prompt, and the reply comes back as drafts.

import { call } from "./api.js";
import { counted, element, find, onClicks } from "./dom.js";
import { draftRecord } from "./draft.js";
import { copy } from "./exports.js";
import { number } from "./form-values.js";
import { reporting, tell } from "./notices.js";
import { inPageWords } from "./wording.js";
import { childrenOf, kept, save } from "./work.js";
import { runRecord } from "./writing.js";

const dialog = find("#reply");
const box = find("textarea", dialog);

// The `body` of the calls for the form's `orders`, the `replies` to it so far, and the `runs` that they have made.
let chat = {};

export function offerChatWindow(form, column) {
  find("#copy-prompt").addEventListener("click", reporting(async () => {
    if (!(await readForm(form))) return;
    await copy((await call("api/ask", chat.body)).prompt, "Copied. Paste it into a chat, then choose “Paste reply”.");
  }));
  find("#paste-reply").addEventListener("click", reporting(async () => {
    if (!(await readForm(form))) return;
    show([]);
    dialog.showModal();
  }));
  onClicks(dialog, {
    "follow-up": async () => {
      await copy(chat.followUp);
      find(".follow-up", dialog).textContent = "Copied: paste it into the chat";
      box.focus();
    },
    cancel: () => dialog.close(),
  });
  find("form", dialog).addEventListener("submit", (event) => {
    event.preventDefault();
    takeReply(column).catch(({ message }) => show([message]));
  });
  dialog.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.stopPropagation(); // elsewhere these keys mean Write
    find("form", dialog).requestSubmit();
  });
}

/** Returns whether it can be met. Earlier replies still count while it asks for the same. */
async function readForm(form) {
  const perStory = number(form.shownValues().per_story);
  const orders = await form.orders(perStory ? { n: undefined } : {});
  if (!orders.length) return false;
  const keywords = orders.flatMap(({ request }) => request.keywords);
  const body = { inflect: false, ...orders[0].request, keywords, per_story: perStory };
  if (JSON.stringify(body) !== JSON.stringify(chat.body)) chat = { body, orders, replies: [], runs: [] };
  return true;
}

async function takeReply(column) {
  const own = chat;
  const replies = [...own.replies, box.value];
  const { results, problems, follow_up: followUp } = await call("api/answer", { ...own.body, reply: replies });
  Object.assign(own, { replies, followUp });
  const runs = keep(own, results);
  box.value = "";
  if (followUp) {
    const done = results.length ? [`${counted(results.length, "text")} kept so far.`] : [];
    show([...done, ...problems]);
    return find(".follow-up", dialog).focus();
  }
  chat = {};
  dialog.close();
  tell(`Took ${counted(results.length, "text")} from the reply.`);
  column.reveal(runs[0], true);
}

/** Save the results that are not drafts already. Returns the run of each. */
function keep(own, results) {
  if (!own.runs.length) own.runs = own.orders.toReversed().map(runRecord).reverse(); // the first stands highest
  return results.map((result) => {
    const run = own.runs[(result.id ?? 1) - 1];
    const isKept = kept(run.id) && childrenOf(run).some(({ written }) => written.text === result.text);
    if (!isKept) save(run, draftRecord(run, result));
    return run;
  });
}

function show(lines) {
  find("ul", dialog).replaceChildren(...lines.map((line) => element("li", "", inPageWords(line))));
  Object.assign(find(".follow-up", dialog), { hidden: !chat.followUp, textContent: "Copy the follow-up" });
}
