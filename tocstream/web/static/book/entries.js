// The list of entries. Only the rows in sight exist, so its length costs nothing.

import { clamp, fill, h } from "../dom.js";

const ROW_PIXELS = 30;
const INDENT_PIXELS = 18;
const MAX_INDENTS = 8;
const SPARE_ROWS = 10;
const CONTEXT_ROWS = 3;
const DOUBTFUL_CONFIDENCE = 0.6;

export const isDoubtful = (entry) => entry.page === null || entry.confidence < DOUBTFUL_CONFIDENCE;

export class EntryList {
  #entries = [];
  #selected = null;
  #placeholder = null;
  #rows = h("div.rows");

  constructor({ onSelect, onOpen }) {
    const entryAt = ({ target }) => this.#entries[target.closest(".entry")?.ariaPosInSet - 1];
    this.element = h(
      "div.entries",
      {
        role: "listbox",
        tabindex: 0,
        "aria-label": "Table of contents",
        onscroll: () => this.#draw(),
        onmousedown: (event) => {
          const entry = entryAt(event);
          if (!entry) return;
          event.preventDefault();
          this.focus();
          (event.detail > 1 ? onOpen : onSelect)(entry);
        },
      },
      this.#rows,
    );
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  get rowsInSight() {
    return Math.floor(this.element.clientHeight / ROW_PIXELS);
  }

  focus() {
    this.element.focus();
  }

  show(entries, selected, placeholder) {
    const isOther = selected?.id !== this.#selected?.id;
    const hasShifted = entries.indexOf(selected) !== this.#entries.indexOf(this.#selected);
    const wasInSight = this.#rows.querySelector("[aria-selected=true]") !== null;
    [this.#entries, this.#selected, this.#placeholder] = [entries, selected, placeholder];
    this.#rows.style.height = `${entries.length * ROW_PIXELS}px`;
    if (isOther || (hasShifted && wasInSight)) this.reveal();
    this.#draw();
  }

  /** Scroll to the selected entry. */
  reveal() {
    const { element } = this;
    const top = this.#entries.indexOf(this.#selected) * ROW_PIXELS;
    const margin = CONTEXT_ROWS * ROW_PIXELS;
    const lowest = top + ROW_PIXELS + margin - element.clientHeight;
    if (top >= 0) element.scrollTop = clamp(element.scrollTop, lowest, top - margin);
  }

  #draw() {
    const first = Math.max(0, Math.floor(this.element.scrollTop / ROW_PIXELS) - SPARE_ROWS);
    const shown = this.#entries.slice(first, first + this.rowsInSight + 2 * SPARE_ROWS);
    const rows = shown.map((entry, index) => this.#row(entry, first + index));
    fill(this.#rows, this.#entries.length ? rows : this.#placeholder);
    const active = this.#rows.querySelector("[aria-selected=true]");
    this.element.setAttribute("aria-activedescendant", active?.id ?? "");
  }

  #row(entry, index) {
    const indent = Math.min(entry.level - 1, MAX_INDENTS) * INDENT_PIXELS;
    const isEdited = entry.evidence.includes("edited");
    const [mark, meaning] = isEdited ? ["edited", "Corrected"] : ["doubtful", "Doubtful"];
    return h(
      "div.entry",
      {
        id: `entry-${index}`,
        role: "option",
        class: entry.level === 1 && "top-level",
        "aria-selected": String(entry === this.#selected),
        "aria-posinset": index + 1,
        "aria-setsize": this.#entries.length,
        style: { top: `${index * ROW_PIXELS}px`, height: `${ROW_PIXELS}px` },
      },
      h("span.mark", (isEdited || isDoubtful(entry)) && { class: mark, title: meaning }),
      h("bdi.title", { title: entry.title, style: { marginLeft: `${indent}px` } }, entry.title),
      entry.author ? h("bdi.author", entry.author) : null,
      h("span.leader"),
      h("span.label", entry.page_label),
      h("span.page", entry.page ?? "?"),
    );
  }
}
