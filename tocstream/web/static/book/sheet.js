// One page: its picture with the headings outlined, above a strip that maps the whole book.

import { address, get, paced, request } from "../api.js";
import { empty, fill, h, sentence, svg } from "../dom.js";

const CACHED_PICTURES = 12;
const OUTLINE_MARGIN = 0.006; // of the page

export class Sheet {
  #frame = h("div.frame");
  #overlay = h("div.overlay");
  #stage = h("div.stage", this.#frame);
  #map = svg("svg", { preserveAspectRatio: "none", "aria-hidden": "true" });
  #slider = h("input", { type: "range", min: 1, "aria-label": "Page" });
  #fileName = h("small");
  #pictures = new Map();
  #lines = [];
  #state = {};
  /** The picture on the stage, which lags behind the page that is asked for. */
  #shownKey = null;
  #mapped = null;

  constructor(bookId, { onPage, onEntry, onLine, onLines }) {
    Object.assign(this, { bookId, onEntry, onLine, onLines });
    this.#slider.oninput = () => onPage(this.#slider.valueAsNumber);
    this.elements = [
      this.#stage,
      h("footer.map", h("div.strip", this.#map, this.#slider), this.#fileName),
    ];
  }

  show(book, number, selected) {
    const page = book.pages[number - 1];
    const entries = book.entries.filter((entry) => entry.page === number && entry.box);
    this.#state = { page, number, entries, selected, next: book.pages[number] };
    Object.assign(this.#slider, { max: book.pages.length, value: number });
    const isNamed = page && !/^\d+$/.test(page.id); // a PDF's pages have only numbers
    fill(this.#fileName, isNamed && h("bdi", { title: page.id }, page.id));
    if (this.#mapped !== book.pages) this.#drawMap((this.#mapped = book.pages));
    this.#stage.classList.toggle("stale", keyOf(page) !== this.#shownKey);
    if (keyOf(page) === this.#shownKey) this.#drawOverlay();
    else this.#load();
  }

  toggleZoom() {
    this.#stage.classList.toggle("zoomed");
    this.#overlay.querySelector(".selected")?.scrollIntoView({ block: "center" });
  }

  /** One picture at a time, so that a held key skips pages and never queues them. */
  #load = paced(async () => {
    const { page, number } = this.#state;
    if (keyOf(page) === this.#shownKey) return;
    let [content, lines, key] = [placeholder(page), [], keyOf(page)];
    if (page?.version) {
      try {
        let picture;
        const values = { book: this.bookId, page: page.id };
        [picture, lines] = await Promise.all([this.#picture(page), get("lines", values)]);
        picture.alt = `Page ${number}`;
        this.#frame.style.setProperty("--ratio", picture.naturalWidth / picture.naturalHeight);
        content = [picture, this.#overlay];
      } catch (error) {
        [content, key] = [empty("No picture", sentence(error.message)), null];
      }
    }
    this.#frame.replaceChildren(...[content].flat());
    [this.#shownKey, this.#lines] = [key, lines];
    this.onLines(lines);
    const isCurrent = page?.id === this.#state.page?.id;
    this.#stage.classList.toggle("stale", !isCurrent);
    if (isCurrent) this.#drawOverlay();
    else fill(this.#overlay);
    if (isCurrent && this.#state.next?.version) this.#picture(this.#state.next).catch(() => {});
  }, 0);

  #picture(page) {
    const key = keyOf(page);
    if (!this.#pictures.has(key)) {
      const values = { book: this.bookId, page: page.id, version: page.version };
      const picture = h("img", { src: address("picture", values) });
      const explain = async (error) => {
        this.#pictures.delete(key);
        await request("picture", values); // an image does not say why it failed
        throw error;
      };
      this.#pictures.set(
        key,
        picture.decode().then(() => picture, explain),
      );
      const [oldest] = this.#pictures.keys();
      if (this.#pictures.size > CACHED_PICTURES) this.#pictures.delete(oldest);
    }
    return this.#pictures.get(key);
  }

  #drawOverlay() {
    const { entries, selected, number } = this.#state;
    const line = ({ text, box }) =>
      h("div.text-line", {
        title: text,
        style: place(box),
        onclick: () => this.onLine(text, number),
      });
    const heading = (entry) =>
      h("div.heading", {
        class: entry === selected && "selected",
        title: entry.title,
        style: place(entry.box),
        onclick: () => this.onEntry(entry),
      });
    this.#overlay.replaceChildren(...this.#lines.map(line), ...entries.map(heading));
    this.#overlay.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  }

  #drawMap(pages) {
    const runs = [];
    pages.forEach((page, x) => {
      const kind = kindOf(page);
      if (runs.at(-1)?.class === kind) runs.at(-1).width += 1;
      else runs.push({ class: kind, x, width: 1, height: 1 });
    });
    runs.sort((a, b) => (b.class === "read") - (a.class === "read")); // thin marks go on top
    this.#slider.style.setProperty("--thumb", `max(7px, ${100 / pages.length}%)`);
    this.#map.setAttribute("viewBox", `0 0 ${pages.length} 1`);
    fill(
      this.#map,
      runs.map((run) => svg("rect", run)),
    );
  }
}

const keyOf = (page) => JSON.stringify([page?.id, page?.version, page?.failure]);

function kindOf({ failure, version, is_contents }) {
  if (failure) return "failed";
  if (!version) return "unread";
  return is_contents ? "contents" : "read";
}

function placeholder(page) {
  if (!page) return empty("No pages", "Every page of this book has been removed.");
  if (page.failure) return empty("This page could not be read", sentence(page.failure));
  return empty("Not read yet", "The page appears here when a worker has read it.");
}

function place([left, top, right, bottom]) {
  const inset = [top, 1 - right, 1 - bottom, left].map((side) => side - OUTLINE_MARGIN);
  return { inset: inset.map((side) => `${100 * side}%`).join(" ") };
}
