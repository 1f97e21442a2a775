// The page tree from left to right: each question with its two answers, down to a verdict.

import { count, figure, h, inWords, percent } from "../dom.js";

const decimal = (value) => figure(value, 2);
const FEATURES = {
  title_term: ["Titled as contents", decimal],
  title_bold: ["Title in bold", decimal],
  title_other_font: ["Title in its own font", decimal],
  title_context: ["Text beside the title", decimal],
  title_position: ["Title's way down the page", percent],
  section_terms: ["Rows that name a chapter", percent],
  starts_with_number: ["Rows that open with a number", percent],
  ends_with_number: ["Rows that end in a number", percent],
  ascending: ["Numbers that ascend", percent],
  leaders: ["Rows with dot leaders", percent],
  right_aligned: ["Rows with a number flush right", percent],
  entry_rows: ["Rows like entries", Math.floor],
  captions: ["Entries that are captions", percent],
  page: ["Place in the book", Math.floor],
  listing: ["Looks like a list of pages", decimal],
  opening: ["Opens or continues contents", decimal],
};

export const treeDiagram = (nodes) =>
  h("div.tree", { tabindex: 0, role: "group", "aria-label": "The page tree" }, branch(nodes, 0));

function branch(nodes, index, answer) {
  const node = nodes[index];
  const edge = answer && h("span.answer", answer);
  if (!node.feature) return h("div.branch", edge, leaf(node));
  const [name, format] = FEATURES[node.feature] ?? [inWords(node.feature), decimal];
  return h(
    "div.branch",
    edge,
    h("div.node", { title: node.feature }, name, h("b", `> ${format(node.threshold ?? 0)}`)),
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
