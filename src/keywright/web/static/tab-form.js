// Each tab keeps a form of its own, so that none overwrites another's.

import { hold, newId } from "./tabs.js";
import { everything } from "./work.js";

const KEY = "keywright-form";

/** The forms among these records, the last changed first. Release 0.4.0 kept one, with no time. */
export function formsIn(records) {
  return records.filter(({ kind }) => kind === "form").sort((a, b) => (b.changed ?? 0) - (a.changed ?? 0));
}

/** The record that this tab had before a reload, or else the latest that no open tab has, or else a copy. */
export async function claimForm() {
  const before = inSession(() => sessionStorage.getItem(KEY));
  const forms = formsIn(everything()).sort((a, b) => (b.id === before) - (a.id === before));
  const form = (await firstFree(forms, before)) ?? { ...forms[0], id: newId() };
  hold(form.id);
  inSession(() => sessionStorage.setItem(KEY, form.id));
  return form;
}

async function firstFree(forms, before) {
  for (const form of forms) if (navigator.locks ? await hold(form.id) : form.id === before) return form;
}

function inSession(use) {
  try {
    return use();
  } catch {
    return null; // the browser forbids storage, which work.js reports
  }
}
