// The choice of a spreadsheet's columns and rules. They are its own: the main form has no say in them.

import { button, element, find } from "./dom.js";
import { reporting } from "./notices.js";
import { fillingRecord, fillingsOf, settingsFrom, textsOf } from "./table-records.js";
import { kept, save } from "./work.js";

const TASKS = { text: "Free text", story: "Story", summary: "Summary", fit: "My text, fitted to the rules" };
const SOURCES = { summary: "Columns to summarize", fit: "Columns with the text to fit" };
const OWN_TO_A_COLUMN = ["prompt", "words", "min_chars", "max_chars", "headline", "items", "form", "each", "end"];
const ADD = " "; // no column has this name

const options = (pairs) => pairs.map(([value, label = value]) => new Option(label, value));

const input = (name, properties, tag = "input") => Object.assign(element(tag), { name, dir: "auto", ...properties });

const field = (label, ...controls) => element("label", "field", element("span", "", ...[label].flat()), ...controls);

const checkbox = (name, ...label) =>
  element("label", "switch", input(name, { type: "checkbox" }), element("span", "", ...label));

/** With the choices that the main form has. */
function choice(name) {
  const select = input(name, {}, "select");
  select.append(...options([...find(`#request [name=${name}]`).options].map(({ value, text }) => [value, text])));
  return select;
}

export class SettingsView {
  #into = element("select");
  #newColumn = input("", { placeholder: "Its name, then Enter", hidden: true, enterKeyHint: "done" });
  #task = element("select", "", ...options(Object.entries(TASKS)));
  #sourcesTitle = element("span");
  #sources = element("ul", "chosen-columns");
  #addSource = element("select");
  #keywordsColumn = element("select");
  #byName = checkbox("", "A column named for a rule sets it ", element("small", "", "Keywords, Words, Avoid"));
  #rules = element("p", "hint");
  #typed;
  #shown = "";

  /** `form` is the main one, whose rules can be copied. */
  constructor(table, form) {
    this.table = table;
    const columns = table.outline.columns.map((name) => [name]);
    this.#addSource.append(...options([["", "Add a column…"], ...columns]));
    this.#keywordsColumn.append(...options([["", "None"], ...columns]));
    const copyRules = reporting(async () => {
      const { typed, rules } = settingsFrom({ ...(await form.order()).request, prompt: undefined });
      this.#change({ typed: { ...this.filling.settings.typed, ...typed }, rules });
    });
    const more = element(
      "details",
      "",
      element("summary", "", "More options"),
      field("Kind of text", this.#task),
      field("Keywords for every row", input("keywords", { placeholder: "None", autocapitalize: "none" })),
      field("Language", choice("language")),
      field("Reading level", choice("level")),
      field("Fewest characters", input("min_chars", { placeholder: "Any" })),
      field("End with", input("end", { placeholder: "Closing words, or {Column}" })),
      checkbox("each", "The rules hold for every item"),
      checkbox("inflect", "Other forms of a keyword count"),
      checkbox("any_case", "Capitals do not matter"),
      checkbox("allow_new", "Allow what is not in the facts"),
      element("div", "", button("link", "Copy the rules of the main form", copyRules), this.#rules),
    );
    this.node = element(
      "fieldset",
      "table-settings",
      element("legend", "unseen", "Settings of this spreadsheet"),
      element("div", "field", field("Column to fill", this.#into), this.#newColumn),
      element("div", "field", this.#sourcesTitle, this.#sources, this.#addSource),
      field("Column with the keywords", this.#keywordsColumn),
      field(["What to write ", element("small", "", "{Column} is the row’s cell")], input("prompt", {}, "textarea")),
      element(
        "div",
        "two",
        field("Words", input("words", { placeholder: "Any, or 30-40" })),
        field("Most characters", input("max_chars", { placeholder: "Any" })),
      ),
      element("div", "two", field("Items", input("items", { placeholder: "No list" })), field("Form", choice("form"))),
      field("Words to avoid", input("avoid", { placeholder: "With commas, or {Column}", autocapitalize: "none" })),
      element("div", "", checkbox("headline", "Headline, with no full stop"), this.#byName),
      more,
    );
    this.#typed = [...this.node.elements].filter(({ name }) => name);
    this.#newColumn.setAttribute("aria-label", "Name of the new column");
    this.#addSource.setAttribute("aria-label", "Add a column to write from");
    this.#listen();
  }

  #listen() {
    const on = (control, action, type = "change") => control.addEventListener(type, () => action(control.value));
    on(this.#into, (name) => {
      this.#newColumn.hidden = name !== ADD;
      if (name === ADD) this.#newColumn.focus();
      else this.#fill(name);
    });
    on(this.#newColumn, (typed) => {
      const known = [...this.#into.options].find(({ value }) => value.toLowerCase() === typed.trim().toLowerCase());
      Object.assign(this.#newColumn, { hidden: true, value: "" });
      this.#fill(known?.value ?? (typed.trim() || this.filling.settings.into));
      this.#into.focus();
    });
    on(this.#task, (task) => this.#change({ task, ...this.#suitedTo(task) }));
    on(this.#keywordsColumn, (name) => this.#change({ keywords_column: name }));
    on(this.#addSource, (name) => this.#change({ sources: [...new Set([...this.filling.settings.sources, name])] }));
    on(this.#byName.firstChild, () => this.#change({ by_name: this.#byName.firstChild.checked }));
    for (const control of this.#typed) {
      const value = () => (control.type === "checkbox" ? control.checked : control.value);
      on(control, () => this.#change({ typed: { ...this.filling.settings.typed, [control.name]: value() } }), "input");
    }
  }

  #change(changes) {
    this.#shown = "";
    save(Object.assign(this.filling, { settings: { ...this.filling.settings, ...changes } }));
  }

  /** A guessed instruction suits only a free text, and what is fitted is most likely the column itself. */
  #suitedTo(task) {
    const { into, typed, sources } = this.filling.settings;
    const { prompt: guessed } = this.#likely(into);
    const prompt = typed.prompt && typed.prompt !== guessed ? typed.prompt : task === "text" ? guessed : "";
    return { typed: { ...typed, prompt }, sources: task === "fit" && sources.includes(into) ? [into] : sources };
  }

  #likely(into) {
    const { likely } = this.table.outline;
    return likely[Object.hasOwn(likely, into) ? into : ""];
  }

  /** A column that is chosen for the first time starts from the present settings, but for those that were guessed. */
  #fill(into) {
    const { settings } = this.filling;
    const [before, now] = [this.#likely(settings.into), this.#likely(into)];
    const isUsed = textsOf(this.filling).length > 0;
    const own = Object.entries(settings.typed).filter(([name, value]) => value && value !== before[name]);
    const carried = own.filter(([name]) => !isUsed || !OWN_TO_A_COLUMN.includes(name));
    const typed = { ...(settings.task === "text" ? now : {}), ...Object.fromEntries(carried) };
    const fresh = fillingRecord(this.table, { ...settings, into, typed });
    this.#shown = "";
    save({ ...(kept(fresh.id) ?? fresh), chosen: Math.max(Date.now(), this.filling.chosen + 1) });
  }

  update(filling, isLocked) {
    this.filling = filling;
    this.node.disabled = isLocked;
    const { settings } = filling;
    if (this.#shown === (this.#shown = JSON.stringify(settings))) return;
    const { columns, guess } = this.table.outline;
    const added = fillingsOf(this.table).map(({ settings }) => settings.into).filter((name) => !columns.includes(name));
    const targets = [...columns.map((name) => [name]), ...added.map((name) => [name, `${name} (new)`])];
    this.#into.replaceChildren(...options([...targets, [ADD, "A new column…"]]));
    this.#into.value = settings.into;
    this.#task.value = settings.task;
    this.#keywordsColumn.value = settings.keywords_column;
    this.#addSource.value = "";
    this.#sourcesTitle.textContent = SOURCES[settings.task] ?? "Columns with the facts";
    this.#sources.replaceChildren(...settings.sources.map((name) => this.#chip(name)));
    this.#byName.hidden = !guess.by_name && !settings.by_name;
    this.#byName.firstChild.checked = settings.by_name;
    for (const control of this.#typed) {
      const value = settings.typed[control.name] ?? "";
      if (control.type === "checkbox") control.checked = Boolean(value);
      else if (control.value !== value) control.value = value;
    }
    const rules = Object.entries(settings.rules).filter(([, value]) => String(value ?? ""));
    const said = rules.map(([name, value]) => name.replaceAll("_", " ") + (value === true ? "" : `: ${value}`));
    const drop = button("link", "Drop these", () => this.#change({ rules: {} }));
    this.#rules.replaceChildren(...(said.length ? [`${said.join(" · ")} `, drop] : []));
  }

  #chip(name) {
    const chip = button("chip", `${name} ×`, () => {
      this.#change({ sources: this.filling.settings.sources.filter((other) => other !== name) });
      this.#addSource.focus();
    });
    chip.setAttribute("aria-label", `Remove ${name}`);
    return element("li", "", chip);
  }
}
