// The page tree from left to right: each question with its two answers, down to a verdict.

import { count, figure, h, percent, sentence } from "../dom.js";

const THRESHOLD_DIGITS = 3;

export const treeDiagram = (nodes) =>
  h("div.tree", { tabindex: 0, role: "group", "aria-label": "The page tree" }, branch(nodes, 0));

function branch(nodes, index, answer) {
  const node = nodes[index];
  const edge = answer && h("span.answer", answer);
  if (!node.feature) return h("div.branch", edge, leaf(node));
  const threshold = figure(Number((node.threshold ?? 0).toPrecision(THRESHOLD_DIGITS)), 6);
  return h(
    "div.branch",
    edge,
    h("div.node", sentence(`${node.feature.replaceAll("_", " ")} `), h("b", `> ${threshold}`)),
    h("div.answers", branch(nodes, node.high, "yes"), branch(nodes, node.low, "no")),
  );
}

function leaf({ probability, pages }) {
  const isContents = probability >= 0.5;
  const share = percent(isContents ? probability : 1 - probability);
  return h(
    "div.node.leaf",
    { class: isContents && "contents" },
    h("b", isContents ? "Contents" : "Not contents"),
    h("small", `${share} of ${count(Math.round(pages), "page")}`),
  );
}
