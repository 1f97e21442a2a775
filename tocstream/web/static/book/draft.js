// A book as its operator sees it: the newest record, with the corrections that it has yet to show.

import { get, post } from "../api.js";
import { complain } from "../dom.js";

export class Draft {
  /** Null until it has loaded. */
  book = null;
  #served = null;
  #pending = [];
  #history = [];
  #sending = Promise.resolve();
  #waiting = [];

  constructor(bookId, onChange) {
    this.bookId = bookId;
    this.onChange = onChange;
  }

  get isSaving() {
    return this.#pending.length > 0;
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  /** Resolves once the record holds every correction. */
  async saved() {
    if (this.isSaving) await new Promise((resolve) => this.#waiting.push(resolve));
  }

  async load() {
    this.#served = await get("book", { book: this.bookId });
    this.#update();
  }

  /** Returns the id of the new entry, which is shown at `index` until the record places it. */
  add(title, level, page_id, index) {
    const entry_id = `added-${crypto.getRandomValues(new Uint32Array(1))[0].toString(16)}`;
    const blank = { id: entry_id, title, level, page: null, box: null, evidence: [] };
    const action = { action: "add", entry_id, title, level, page_id };
    this.#correct(action, (book) => changed(book, blank, action), index, null);
    return entry_id;
  }

  change(entry, fields) {
    const action = { action: "change", entry_id: entry.id, ...fields };
    this.#correct(action, (book) => changed(book, entry, fields), this.#indexOf(entry), entry);
  }

  remove(entry) {
    const action = { action: "remove", entry_id: entry.id };
    this.#correct(action, () => null, this.#indexOf(entry), entry);
  }

  mark(page, is_contents) {
    const marking = (is_contents) => ({
      action: { action: "mark", page_id: page.id, is_contents },
      show: (book) => {
        const marked = { is_contents, is_corrected: true };
        book.pages = book.pages.map((each) =>
          each.id === page.id ? { ...each, ...marked } : each,
        );
      },
    });
    this.#send(marking(is_contents), marking(Boolean(page.is_contents)));
  }

  /** Not shown ahead of the record, since it renumbers every entry. */
  move(page, after) {
    const { pages } = this.book;
    const was = pages[pages.findIndex(({ id }) => id === page.id) - 1];
    const moving = (after) => ({
      action: { action: "move", page_id: page.id, after: after?.id ?? null },
    });
    this.#send(moving(after), moving(was));
  }

  /** Resolves to whether the line took it. */
  approve() {
    const show = (book) => Object.assign(book, { is_approved: true, review_reasons: [] });
    return this.#send({ action: { action: "approve" }, show });
  }

  close() {
    this.#send({ action: { action: "close" }, show: (book) => (book.state = "closing") });
  }

  /** Takes back the latest correction, and returns the action that does so. */
  undo() {
    const step = this.#history.pop();
    if (step) this.#send(step);
    return step?.action;
  }

  #indexOf(entry) {
    return this.book.entries.findIndex(({ id }) => id === entry.id);
  }

  #correct(action, makeEntry, index, before) {
    const { entry_id } = action;
    const putting = (make) => (book) => {
      const [at, entry] = [book.entries.findIndex(({ id }) => id === entry_id), make(book)];
      book.entries.splice(at < 0 ? index : at, at < 0 ? 0 : 1, ...(entry ? [entry] : []));
    };
    const undo = { action: { action: "undo", entry_id }, show: putting(() => before) };
    this.#send({ action, show: putting(makeEntry) }, undo);
  }

  /** One at a time, so that the line gets them in the order that they were made. */
  #send(step, undo) {
    this.#pending.push(step);
    if (undo) this.#history.push(undo);
    this.#update();
    const sent = this.#sending.then(async () => {
      try {
        step.stamp = await post("book", { book: this.bookId }, step.action);
      } catch (error) {
        this.#pending = this.#pending.filter((other) => other !== step);
        this.#history = this.#history.filter((other) => other !== undo);
        complain(new Error(`Not saved: ${error.message}`));
      }
      this.#update();
      return "stamp" in step;
    });
    this.#sending = sent;
    return sent;
  }

  #update() {
    const served = this.#served;
    for (const step of this.#pending) {
      if (step.stamp <= served.corrected) step.revision ??= served.logged_revision;
    }
    this.#pending = this.#pending.filter((step) => !(step.revision <= served.revision));
    this.book = { ...served, entries: [...served.entries] };
    for (const step of this.#pending) step.show?.(this.book);
    if (!this.isSaving) for (const resolve of this.#waiting.splice(0)) resolve();
    this.onChange();
  }
}

function changed(book, entry, { title = entry.title, level = entry.level, page_id }) {
  const page = book.pages.findIndex(({ id }) => id === page_id) + 1 || entry.page;
  const place =
    page === entry.page ? {} : { page, page_label: book.pages[page - 1].label, box: null };
  const evidence = [...new Set([...entry.evidence, "edited"])];
  return { ...entry, ...place, title, level, evidence, confidence: 1 };
}
