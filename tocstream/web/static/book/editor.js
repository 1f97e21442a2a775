// The form under the list. It shows the selected entry, changes it, or adds a new one.

import { fill, h, percent } from "../dom.js";
import { commandButton, keyCap } from "../keys.js";

export const MAX_LEVEL = 32;
const MAX_TITLE_CHARACTERS = 1000;

export class Editor {
  #title = h("input", {
    name: "title",
    dir: "auto",
    list: "page-lines",
    required: true,
    pattern: ".*\\S.*",
    maxlength: MAX_TITLE_CHARACTERS,
  });
  #level = h("input", { name: "level", type: "number", required: true, min: 1, max: MAX_LEVEL });
  #page = h("input", { name: "page", type: "number", min: 1 });
  #lines = h("datalist", { id: "page-lines" });
  #footer = h("footer");
  #fields = h(
    "fieldset",
    h("label.grow", "Title", this.#title),
    h("label", "Level", this.#level),
    h("label", "Page", this.#page),
  );
  #entry = null;
  #before = {};
  /** "add" or "change" while the operator is typing. */
  #mode = null;

  constructor({ commands, onAdd, onChange, onPage, onDone }) {
    Object.assign(this, { commands, onAdd, onChange, onDone });
    this.#page.oninput = () => this.#page.value && onPage(this.#page.valueAsNumber);
    this.#fields.addEventListener("focusin", () => this.#mode ?? this.#begin("change"));
    this.element = h(
      "form.editor",
      {
        autocomplete: "off",
        "aria-label": "Entry",
        onsubmit: (event) => this.#save(event),
        onkeydown: (event) => event.key === "Escape" && this.#cancel(event),
      },
      this.#fields,
      this.#lines,
      this.#footer,
    );
  }

  get isEditing() {
    return this.#mode !== null;
  }

  /** What the operator is typing is never replaced by a newer record. */
  show(entry, pageCount) {
    this.#page.max = pageCount;
    const isOther = entry?.id !== this.#entry?.id;
    if (isOther && !this.element.contains(document.activeElement)) this.#mode = null;
    if (!isOther || !this.#mode) this.#entry = entry;
    if (this.#mode) return;
    this.#set({ title: entry?.title, level: entry?.level, page: entry?.page });
    this.#fields.disabled = !entry;
    this.#drawFooter();
  }

  edit() {
    this.#title.focus();
  }

  add(level, page) {
    this.#set({ title: "", level, page });
    this.#fields.disabled = false;
    this.#begin("add");
    this.#title.focus();
  }

  offerLines(lines) {
    fill(
      this.#lines,
      lines.map(({ text }) => h("option", { value: text })),
    );
  }

  /** The first line replaces the title. A heading may run over several, so more are added. */
  takeLine(text, page) {
    const { title } = this.#values();
    this.#title.value = title && title !== this.#before.title ? `${title} ${text}` : text;
    this.#page.value = page;
    this.#title.focus();
  }

  #set({ title, level, page }) {
    [this.#title.value, this.#level.value, this.#page.value] = [
      title ?? "",
      level ?? "",
      page ?? "",
    ];
    this.#before = this.#values();
  }

  #values() {
    const [level, page] = [Number(this.#level.value), Number(this.#page.value)];
    return { title: this.#title.value.trim(), level, page };
  }

  #begin(mode) {
    this.#mode = mode;
    this.#page.required = mode === "add" || this.#entry.page !== null;
    this.#drawFooter();
  }

  #save(event) {
    event.preventDefault();
    const [mode, values] = [this.#mode, this.#values()];
    const changes = Object.entries(values).filter(([name, value]) => value !== this.#before[name]);
    this.#mode = null;
    if (mode === "add") this.onAdd(values);
    else if (changes.length) this.onChange(this.#entry, Object.fromEntries(changes));
    this.onDone();
  }

  #cancel(event) {
    event.preventDefault();
    this.#mode = null;
    this.onDone();
  }

  #drawFooter() {
    const { add, remove, edit } = this.commands;
    const disabled = !this.#entry;
    this.element.classList.toggle("editing", this.isEditing);
    if (this.#mode) {
      const cancel = { type: "button", onclick: (event) => this.#cancel(event) };
      fill(
        this.#footer,
        h("small", "Type the title, or click its line on the page."),
        h("button.small", cancel, "Cancel", keyCap("Escape")),
        h("button.small.primary", this.#mode === "add" ? "Add" : "Save", keyCap("Enter")),
      );
    } else {
      fill(
        this.#footer,
        h("small", this.#entry && grounds(this.#entry)),
        commandButton("button.small", "Edit", edit, { disabled }),
        commandButton("button.small", "Add", add),
        commandButton("button.small", "Remove", remove, { disabled }),
      );
    }
  }
}

function grounds({ page, confidence, evidence }) {
  if (page === null) return "Not found. Turn to its page and press p.";
  if (evidence.includes("edited")) return "Corrected by an operator";
  return `${percent(confidence)} sure: ${evidence.join(", ").replaceAll("_", " ")}`;
}
