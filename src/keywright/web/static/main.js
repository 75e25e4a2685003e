// The writing page.

import { find } from "./dom.js";
import { ModelStatus } from "./model-status.js";
import { RequestForm } from "./request-form.js";
import { Runs } from "./runs.js";
import { readKeywords } from "./typed.js";

const model = new ModelStatus();
const runs = new Runs(model);
const form = new RequestForm((request, hues) => runs.write(request, hues));
model.refresh();

find("#example").addEventListener("click", () => {
  form.fill({ task: "story", shortest: 50, longest: 54 }, readKeywords("lighthouse@10, violin@50, forgave@90"));
  find("#write").focus();
});
if (matchMedia("(pointer: fine)").matches) find("#new-keyword").focus();
