// The writing page.

import { call } from "./api.js";
import { offerChatWindow } from "./chat-window.js";
import { Column } from "./column.js";
import { find } from "./dom.js";
import { draftRecord } from "./draft.js";
import { acceptFiles } from "./files.js";
import "./menus.js";
import { mayUseModel } from "./model-download.js";
import { watchServer } from "./model-status.js";
import { reporting } from "./notices.js";
import { RequestForm } from "./request-form.js";
import { offerKeywords } from "./suggestions.js";
import { claimForm } from "./tab-form.js";
import { showTables } from "./table.js";
import { loadWork, save } from "./work.js";
import { runRecord, startWriting } from "./writing.js";

const EXAMPLE = {
  values: { task: "story", shortest: "50", longest: "54" },
  keywords: [
    { text: "lighthouse", position: [10, 20] },
    { text: "violin", position: [50, 60] },
    { text: "forgave", position: [90, 100] },
  ],
};

watchServer();
await loadWork();
const form = new RequestForm(await claimForm());
find("main").inert = false;
const column = new Column({ form, start: (order) => start([order], true) });
acceptFiles(form);
showTables(form);
offerKeywords(form);
offerChatWindow(form, column);

function start(orders, takeFocus) {
  const [first] = startWriting(orders);
  if (first) column.reveal(first, takeFocus);
}

async function addOwnText() {
  await form.keywords.commit();
  const run = runRecord(await form.order());
  if (!run.request.text) return form.orders(); // which asks for it
  const verdict = await call("api/page/review", { request: run.request, text: run.request.text });
  save(run, draftRecord(run, verdict));
  column.reveal(run, true);
}

form.node.addEventListener("submit", reporting(async (event) => {
  event.preventDefault();
  const orders = await form.orders();
  if (orders.length && (await mayUseModel())) start(orders, false);
}));
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.node.requestSubmit();
});
find("#add-text").addEventListener("click", reporting(addOwnText));
find("#example").addEventListener("click", () => {
  form.fill(EXAMPLE);
  find("#write").focus();
});
if (matchMedia("(pointer: fine)").matches) find("#new-keyword").focus();
