// Where the operator is in a book. It holds ids, so it stays put while the book changes under it.

import { clamp } from "../dom.js";
import { isDoubtful } from "./entries.js";

export class Cursor {
  /** The entries that pass the filter. */
  entries = [];
  entry = null;
  /** The physical page on show, from 1. */
  number = 1;
  query = "";
  #book = null;
  #pageId;

  constructor(pageId) {
    this.#pageId = pageId;
  }

  get page() {
    return this.#book.pages[this.number - 1];
  }

  /** Find the entry and the page again in a newer book. A lost entry hands over to the next. */
  follow(book) {
    const was = this.entries.indexOf(this.entry);
    const query = this.query.trim().toLowerCase();
    this.#book = book;
    this.entries = book.entries.filter(
      ({ title }) => !query || title.toLowerCase().includes(query),
    );
    const same = this.entries.find(({ id }) => id === this.entry?.id);
    this.number = book.pages.findIndex(({ id }) => id === this.#pageId) + 1 || this.number;
    this.number = clamp(this.number, 1, book.pages.length);
    if (same) this.entry = same;
    else if (was >= 0 || this.#pageId === null) this.#selectAt(was);
    else this.entry = this.entries.findLast(({ page }) => page && page <= this.number) ?? null;
  }

  filter(query) {
    const { entry } = this;
    this.query = query;
    this.follow(this.#book);
    if (query && this.entry !== entry) this.#selectAt(0);
  }

  /** An entry without a page shows that of the one before it, from where to look for it. */
  select(entry) {
    this.entry = entry ?? null;
    if (!entry) return;
    const upTo = this.#book.entries.slice(0, this.#book.entries.indexOf(entry) + 1);
    this.turnTo(upTo.findLast(({ page }) => page)?.page ?? this.number);
  }

  selectId(id) {
    this.select(this.entries.find((entry) => entry.id === id) ?? this.entry);
  }

  step(by) {
    this.#selectAt(this.entries.indexOf(this.entry) + by);
  }

  /** Goes round the book. False if no entry is doubtful. */
  seekDoubt() {
    const next = this.entries.indexOf(this.entry) + 1;
    const found = [...this.entries.slice(next), ...this.entries.slice(0, next)].find(isDoubtful);
    if (found) this.select(found);
    return Boolean(found);
  }

  turnTo(number) {
    this.number = clamp(Math.round(number), 1, this.#book.pages.length);
    this.#pageId = this.page?.id ?? null;
  }

  turnToId(pageId) {
    this.turnTo(this.#book.pages.findIndex(({ id }) => id === pageId) + 1 || this.number);
  }

  #selectAt(index) {
    this.select(this.entries[clamp(index, 0, this.entries.length - 1)]);
  }
}
