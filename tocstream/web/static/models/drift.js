// One station's drift signals, each against its usual value, with the stretches under alarm.

import { bookLink } from "../api.js";
import { badge, count, empty, figure, h, sentence } from "../dom.js";
import { chart } from "./chart.js";

const LEAST_SPAN = 1;

export function driftCharts(signals) {
  if (!signals.length) {
    return empty("No signals yet", "They start with a station's first scan or finished book.");
  }
  return h("div.tiles", signals.toSorted((a, b) => b.is_alarmed - a.is_alarmed).map(tile));
}

function tile({ title, unit, is_alarmed, points }) {
  const values = points.map(({ value, book_id, page_id }, x) => ({
    x,
    y: value,
    hint: `${figure(value, 2)} in ${book_id}${page_id && `, ${page_id}`}`,
    href: bookLink(book_id, page_id || null),
  }));
  const usual = points.map(({ reference }, x) => ({ x, y: reference }));
  const name = sentence(title);
  return h(
    "div",
    h("h3", h("span", { title: name }, name), is_alarmed && badge("Alarm", "bad")),
    chart({
      title,
      lines: [
        { tone: "reference", points: usual },
        { tone: "main", points: values },
      ],
      bands: alarmedStretches(points),
      ends: [count(points.length, unit), `now ${figure(points.at(-1).value, 2)}`],
      span: LEAST_SPAN,
    }),
  );
}

function alarmedStretches(points) {
  const stretches = [];
  points.forEach(({ alarm }, x) => {
    if (alarm && points[x - 1]?.alarm) stretches.at(-1)[1] = x;
    else if (alarm) stretches.push([x, x]);
  });
  return stretches;
}
