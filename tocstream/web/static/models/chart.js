// Line charts that stretch to any width. Places are in percent, so text and strokes keep their size.

import { figure, h, svg } from "../dom.js";

const TICKS = 3;
const MAX_DOTS = 30;

/**
 * `lines` are { name, tone, points }, and a point is { x, y, hint?, href? }. A null y breaks a line.
 * `bands` are [from, to] along x. `span` is the least range of y, so that noise looks like noise.
 */
export function chart({ title, lines, bands = [], ends, format = (y) => figure(y, 2), span = 0 }) {
  const points = lines.flatMap((line) => line.points).filter(({ y }) => y !== null);
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const ticks = ticksUpTo(Math.max(span, ...ys));
  const [first, last] = [Math.min(...xs), Math.max(...xs)];
  const across = (x) => (last > first ? (100 * (x - first)) / (last - first) : 50);
  const down = (y) => 100 - (100 * y) / ticks.at(-1);

  const path = ({ points, tone }) => {
    const step = ({ x, y }, index) =>
      y === null ? "" : `${points[index - 1]?.y == null ? "M" : "L"}${across(x)} ${down(y)}`;
    return svg("path", { class: tone, d: points.map(step).join("") });
  };
  const dot = ({ x, y, hint, href, tone }, line) => {
    const place = { cx: `${across(x)}%`, cy: `${down(y)}%`, r: 3.5 };
    const kind = `${tone ?? line.tone} ${line.points.length > MAX_DOTS ? "faint" : ""}`;
    const circle = svg("circle", { ...place, class: kind }, svg("title", hint));
    return href ? svg("a", { href, tabindex: -1 }, circle) : circle;
  };
  const band = ([from, to]) => {
    const width = `${Math.max(across(to) - across(from), 1)}%`;
    return svg("rect.band", { x: `${Math.min(across(from), 99)}%`, width, height: "100%" });
  };
  const rule = (y) => [
    svg("line", { x2: "100%", y1: `${down(y)}%`, y2: `${down(y)}%` }),
    svg("text", { x: -8, y: `${down(y)}%` }, format(y)),
  ];
  const named = lines.filter(({ name }) => name);
  return h(
    "figure.chart",
    svg(
      "svg",
      { role: "img", "aria-label": title },
      bands.map(band),
      ticks.map(rule),
      svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, lines.map(path)),
      lines.map((line) => line.points.filter(({ hint }) => hint).map((point) => dot(point, line))),
    ),
    h(
      "div.ends",
      ends.map((end) => h("span", end)),
    ),
    named.length > 0 &&
      h(
        "figcaption",
        named.map(({ name, tone }) => h("span", { class: tone }, name)),
      ),
  );
}

/** Round numbers from 0 to the first that is not below `top`. */
function ticksUpTo(top) {
  const least = (top || 1) / TICKS;
  const unit = 10 ** Math.floor(Math.log10(least));
  const step = unit * [1, 2, 2.5, 5, 10].find((multiple) => multiple * unit >= least);
  return Array.from(
    { length: Math.ceil((top || 1) / step - 1e-9) + 1 },
    (_, index) => index * step,
  );
}
