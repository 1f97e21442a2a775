// The lists beside the books: alerts with their sample pages, and stations.

import { mergeAlerts } from "../alerts.js";
import { bookLink, post } from "../api.js";
import { badge, count, empty, figure, h, inWords, sentence, svg } from "../dom.js";

const SAMPLE_PAGES = 3;
const SHOWN_DEAD_LETTERS = 5;
const BAR = { width: 3, height: 22 };

export function alertList({ alerts, dead_letters: letters }) {
  if (!alerts.length && !letters.length) {
    return empty("All is well", "Missing pages, poor scans and drift show here.");
  }
  const merged = mergeAlerts(alerts);
  const hidden = letters.length - SHOWN_DEAD_LETTERS;
  return h(
    "ul.items.alerts",
    merged.filter((alert) => alert.active).map(alertItem),
    letters.slice(0, SHOWN_DEAD_LETTERS).map(deadLetterItem),
    hidden > 0 && h("li.muted", `${figure(hidden)} more: `, h("code", "tocstream dead-letters")),
    merged.filter((alert) => !alert.active).map(alertItem),
  );
}

function alertItem({ id, signal, station, message, book_id, page_ids, active }) {
  const samples = page_ids.slice(0, SAMPLE_PAGES);
  return h(
    "li",
    { class: active ? "warn" : "cleared" },
    h("div", h("strong", inWords(signal)), h("span.muted", station), !active && badge("Cleared")),
    active && [h("p", message), pageLinks(id, book_id, samples)],
  );
}

function deadLetterItem({ id, source_topic, book_id, page_id, cause }) {
  const replay = { "data-key": id, onclick: () => post("replay", { letter: id }) };
  return h(
    "li.bad",
    h(
      "div",
      h("strong", page_id === null ? `Failed event on ${source_topic}` : "Failed page"),
      book_id !== "" && h("button.small", replay, "Try again"),
    ),
    h("p", sentence(cause)),
    pageLinks(id, book_id, page_id === null ? [] : [page_id]),
  );
}

function pageLinks(key, bookId, pageIds) {
  const link = (name, text, page) =>
    h(name, { href: bookLink(bookId, page), "data-key": `${key} ${page}`, title: text }, text);
  if (!bookId) return null;
  return h(
    "p.samples",
    link("a", bookId),
    pageIds.map((page) => link("a.chip", page, page)),
  );
}

export function stationList(stations) {
  if (!stations.length) return empty("No stations yet", "One appears with its first page.");
  const highest = Math.max(1, ...stations.flatMap((station) => station.activity));
  return h(
    "ul.items.stations",
    stations.map((station) => stationItem(station, highest)),
  );
}

function stationItem({ name, books, in_progress, pages, alerts, activity }, highest) {
  const facts = [count(books, "book"), count(pages, "page")];
  if (in_progress) facts.push(`${figure(in_progress)} in progress`);
  return h(
    "li",
    h("div", h("strong", name || "Unnamed"), alerts > 0 && badge(count(alerts, "alert"), "warn")),
    h("small", facts.join(" · ")),
    activityBars(activity, highest),
  );
}

function activityBars(minutes, highest) {
  const total = minutes.reduce((sum, pages) => sum + pages, 0);
  const bar = (pages, index) => {
    const height = Math.max(1, Math.round(BAR.height * Math.sqrt(pages / highest)));
    const place = { x: index * BAR.width, y: BAR.height - height, width: BAR.width - 1, height };
    return svg("rect", { ...place, class: pages > 0 && "busy" });
  };
  return svg(
    "svg.activity",
    { width: minutes.length * BAR.width, height: BAR.height, role: "img" },
    svg("title", `${count(total, "page")} read in the last ${minutes.length} minutes`),
    minutes.map(bar),
  );
}
