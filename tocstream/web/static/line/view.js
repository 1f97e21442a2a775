// The line at a glance: its books, doubtful ones first, beside its alerts and stations.

import { bookLink, get, paced, unlessOutage } from "../api.js";
import { badge, card, clamp, empty, figure, fill, h, sentence } from "../dom.js";
import { alertList, stationList } from "./panels.js";
import { uploadCard } from "./uploads.js";

const REFRESH_MS = 400;
const BOOKS_A_STEP = 100;
const MAX_BOOKS = 2000;
const SHELVES = {
  all: ["All", "No books yet", "Drop a PDF on this page, or scan into a watched folder."],
  review: ["To review", "Nothing to review", "Books with doubtful contents come here."],
  progress: ["In progress", "Nothing in progress", "Every book on the line is finished."],
};

// Kept while the operator is away in a book.
const asked = { shelf: "all", query: "", limit: BOOKS_A_STEP };
let lastOpened = null;

export function lineView() {
  const [tabs, books, alerts, stations] = [h("div.tabs"), h("div"), h("div"), h("div")];
  const search = h("input.search", {
    type: "search",
    placeholder: "Find a book or station",
    "aria-label": "Find a book or station",
    value: asked.query,
    oninput: () => ask({ query: search.value }),
    onkeydown: (event) => ["Enter", "ArrowDown"].includes(event.key) && step(1, event),
  });
  const links = () => [...books.querySelectorAll("a")];

  const refresh = paced(() => get("books", asked).then(show, unlessOutage), REFRESH_MS);

  function ask(change) {
    Object.assign(asked, { limit: BOOKS_A_STEP }, change);
    refresh();
  }

  function show(listing) {
    fill(
      tabs,
      Object.keys(SHELVES).map((shelf) => tab(shelf, listing.shelves[shelf])),
    );
    fill(books, listing.books.length ? [table(listing.books), footer(listing)] : nothing());
    fill(alerts, alertList(listing));
    fill(stations, stationList(listing.stations));
    links()
      .find((link) => link.dataset.key === lastOpened)
      ?.focus();
    lastOpened = null;
  }

  function tab(shelf, amount) {
    const attributes = { "aria-pressed": String(shelf === asked.shelf), "data-key": shelf };
    const tone = shelf === "review" && amount ? "warn" : null;
    const onclick = () => ask({ shelf });
    return h("button", { ...attributes, onclick }, SHELVES[shelf][0], badge(figure(amount), tone));
  }

  function footer({ books: { length }, matches }) {
    const more = { "data-key": "more", onclick: () => ask({ limit: asked.limit + BOOKS_A_STEP }) };
    if (length === matches) return null;
    return h(
      "footer.more",
      `${figure(length)} of ${figure(matches)} books`,
      length < MAX_BOOKS && h("button", more, "Show more"),
    );
  }

  function step(by, event) {
    event?.preventDefault();
    const all = links();
    all[clamp(all.indexOf(document.activeElement) + by, 0, all.length - 1)]?.focus();
  }

  function turnShelf(by) {
    const names = Object.keys(SHELVES);
    ask({ shelf: names.at((names.indexOf(asked.shelf) + by) % names.length) });
  }

  return {
    title: "Books",
    element: h(
      "div.line",
      h("section.card.books", h("header", tabs, search), books),
      h("aside", uploadCard, card("Alerts", null, alerts), card("Stations", null, stations)),
    ),
    refresh,
    commands: [
      { keys: ["ArrowDown", "j"], label: "Next book", run: () => step(1) },
      { keys: ["ArrowUp", "k"], label: "Previous book", run: () => step(-1) },
      { keys: ["Enter"], label: "Open the book", run: () => links()[0]?.click() },
      { keys: ["ArrowRight"], label: "Next list", run: () => turnShelf(1) },
      { keys: ["ArrowLeft"], label: "Previous list", run: () => turnShelf(-1) },
      { keys: ["/"], label: "Find a book", run: () => search.select() },
    ],
  };
}

function nothing() {
  if (asked.query) return empty("No book matches", "The search looks at ids and stations.");
  return empty(...SHELVES[asked.shelf].slice(1));
}

function table(books) {
  const heads = [h("th", "Book"), h("th", "Station"), h("th", "State")];
  return h(
    "table",
    h("thead", h("tr", heads, h("th.number", "Pages"), h("th.number", "Entries"))),
    h("tbody", books.map(row)),
  );
}

function row(book) {
  const { book_id: id, pages, unread } = book;
  const link = { href: bookLink(id), title: id, "data-key": id, onclick: () => (lastOpened = id) };
  const reasons = book.is_final ? book.review_reasons.map(sentence).join(" · ") : "";
  return h(
    "tr",
    h("td", h("a", link, id), reasons ? h("small", reasons) : null),
    h("td.muted", book.station || "–"),
    h("td", state(book, reasons)),
    h("td.number", unread ? h("span.muted", `${figure(pages - unread)} / `) : null, figure(pages)),
    h("td.number", figure(book.entries)),
  );
}

function state({ is_final, revision, pages, unread }, reasons) {
  if (is_final) return reasons ? badge("Needs review", "warn") : badge("Final", "good");
  if (!revision) return badge("Queued");
  if (!unread) return badge("In progress", "busy");
  return h("progress", { max: pages, value: pages - unread, "aria-label": "Pages read" });
}
