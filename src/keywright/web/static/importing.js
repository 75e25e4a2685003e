// Bringing in an export, and taking it out again.

import { counted } from "./dom.js";
import { offerUndo } from "./notices.js";
import { formsIn } from "./tab-form.js";
import { everything, recordsIn, remove, restore } from "./work.js";

const familyOf = ({ id, parent }) => parent ?? id;

/** A record without what the page works out for itself. */
const workIn = ({ verdict, tested, reading, ...work }) => JSON.stringify(work);

export async function bringIn(file, form) {
  const records = recordsIn(file.name, await file.text());
  const [latest, ...others] = formsIn(records);
  const otherForms = others.map((other) => ({ ...other, id: `${other.id}/${other.changed}` })); // no open tab's
  const added = restore([...records.filter(({ kind }) => kind !== "form"), ...otherForms]);
  const before = new Map(everything().map((record) => [record.id, workIn(record)]));
  const undoFill = latest && !isBlank(latest, form) ? form.fillUndoably(latest) : () => false;
  const texts = added.filter(({ kind }) => kind === "draft" || kind === "row");
  offerUndo(`Brought in ${counted(texts.length, "new text")}.`, () => {
    const workedOn = new Set(everything().filter((record) => before.get(record.id) !== workIn(record)).map(familyOf));
    const untouched = added.filter((record) => !workedOn.has(familyOf(record)));
    remove(...untouched);
    return undoFill() || untouched.length < added.length;
  });
}

function isBlank({ keywords = [], values = {} }, { blank }) {
  return !keywords.length && Object.entries(values).every(([name, value]) => value === blank.values[name]);
}
