// How the reader learned a book's type, round by round.

import { bookLink } from "../api.js";
import { count, empty, h, percent } from "../dom.js";
import { chart } from "./chart.js";

const LEAST_SPAN = 0.003;

/** Version 0 is the reader before any training. */
export function adaptationChart(rounds) {
  const point = (round, x) => ({
    x,
    y: round.estimated_error,
    tone: round.kept ? null : "reference",
    hint:
      `${percent(round.estimated_error, 2)} after ${count(round.samples_verified, "verified word")}` +
      (round.kept ? "" : " (not kept)"),
  });
  const trained = rounds.filter(({ version }) => version > 0).length;
  const last = rounds.findLast(({ kept }) => kept) ?? rounds[0];
  return [
    chart({
      title: "Estimated error by round",
      lines: [{ tone: "main", points: rounds.map(point) }],
      ends: ["Estimated error", trained ? `after ${count(trained, "round")}` : "before training"],
      span: LEAST_SPAN,
      format: (y) => percent(y, 2),
    }),
    h("small", `${percent(last.share_without_tesseract)} of words are read without Tesseract`),
  ];
}

export function adaptationCharts(curves) {
  if (!curves.length) {
    return empty("No book has adapted yet", "The reader learns the type of each scanned book.");
  }
  const tile = ([id, rounds]) =>
    h("div", h("h3", h("a", { href: bookLink(id), "data-key": id }, id)), adaptationChart(rounds));
  return h("div.tiles", curves.map(tile));
}
