// The built-in model is downloaded only once the user agrees.

import { confirmed } from "./questions.js";

const LINES = [
  "This needs Keywright’s own model, which is a download of 6 GB.",
  "To go without it, choose “Copy prompt”, paste that into any chat, and bring back the answer with “Paste reply”.",
];
let isSettled = false; // the model is there, or is on its way

export async function isModelAbsent() {
  if (isSettled) return false;
  const state = await fetch("health").then(async (response) => (await response.json()).model, () => null);
  isSettled = Boolean(state) && state !== "absent";
  return state === "absent";
}

/** Whether the model is there, or else the user wants it downloaded. */
export async function mayUseModel() {
  if (!(await isModelAbsent())) return true;
  return (isSettled = await confirmed("Download the model?", LINES, "Download"));
}
