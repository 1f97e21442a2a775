// The models: the page tree with its accuracy and versions, drift, and the reader's adaptation.

import { get, paced, unlessOutage } from "../api.js";
import { badge, card, count, empty, figure, fill, h, percent } from "../dom.js";
import { adaptationCharts } from "./adaptation.js";
import { chart } from "./chart.js";
import { driftCharts } from "./drift.js";
import { treeDiagram } from "./tree.js";

const REST_MS = 3000;
const SHOWN_VERSIONS = 50;
const WHEN = { dateStyle: "medium", timeStyle: "short" };

const when = (seconds) => new Date(1000 * seconds).toLocaleString(undefined, WHEN);

export function modelsView() {
  const [accuracy, versions, tree, drift, curves] = ["", ".scrolls", "", "", ""].map((kind) =>
    h(`div${kind}`),
  );
  const [serving, tabs] = [h("small"), h("div.tabs")];
  let station = null;
  let stations = [];

  async function load() {
    const asked = station;
    const models = await get("models", { station }).catch(unlessOutage);
    if (!models || asked !== station) return;
    ({ station, stations } = models);
    fill(accuracy, accuracyChart(models.accuracy));
    fill(versions, versionTable(models));
    fill(serving, `${versionName(models.serving)}: is this page a table of contents?`);
    fill(tree, treeDiagram(models.nodes));
    fill(tabs, stations.map(tab));
    fill(drift, driftCharts(models.signals));
    fill(curves, adaptationCharts(models.curves));
  }

  function choose(name) {
    station = name;
    load();
  }

  function tab([name, alarms]) {
    const attributes = { "aria-pressed": String(name === station), "data-key": name || " " };
    const onclick = () => choose(name);
    return h(
      "button",
      { ...attributes, onclick },
      name || "Unnamed",
      alarms > 0 && badge(alarms, "bad"),
    );
  }

  function turn(by) {
    const names = stations.map(([name]) => name);
    if (names.length) choose(names.at((names.indexOf(station) + by) % names.length));
  }

  return {
    title: "Models",
    element: h(
      "div.models",
      card(
        "Errors of the page tree",
        h("small", "Each page is tested before it is learned"),
        accuracy,
      ),
      card("Versions", null, versions),
      card("Drift", tabs, drift),
      card("Page tree", serving, tree),
      card("Adaptation of the reader", h("small", "The books that learned last"), curves),
    ),
    refresh: paced(load, REST_MS),
    commands: [
      { keys: ["ArrowRight"], label: "Next station", run: () => turn(1) },
      { keys: ["ArrowLeft"], label: "Previous station", run: () => turn(-1) },
    ],
  };
}

const versionName = (version) => (version ? `Version ${version}` : "As shipped");

function accuracyChart(tallies) {
  const tested = tallies.filter(({ pages }) => pages > 0);
  const last = tested.at(-1);
  if (!last) {
    return empty("Nothing tested yet", "Finished books and corrections give the tree its labels.");
  }
  const line = (name, tone, field) => {
    const point = ({ pages, time, [field]: errors }) => ({
      x: pages,
      y: errors,
      hint: `${count(errors, "error")} in ${count(pages, "page")}, ${when(time)}`,
    });
    return { name, tone, points: [{ x: 0, y: 0 }, ...tested.map(point)] };
  };
  const stat = (value, name) => h("div", h("b", value), h("small", name));
  return h(
    "div.padded",
    h(
      "div.stats",
      stat(percent(1 - last.errors / last.pages, 2), "accuracy"),
      stat(percent(1 - last.shipped_errors / last.pages, 2), "had it not learned"),
      stat(
        `${figure(last.contents - last.missed)} of ${figure(last.contents)}`,
        "contents pages found",
      ),
    ),
    chart({
      title: "Errors so far, by pages tested",
      lines: [
        line("As shipped", "reference", "shipped_errors"),
        line("Learning", "main", "errors"),
      ],
      ends: [when(tested[0].time), `${count(last.pages, "page")} tested`],
      span: 3,
    }),
  );
}

function versionTable({ versions, serving }) {
  const state = ({ version, accepted }) => {
    if (version === serving) return badge("Serving", "good");
    return accepted ? null : badge("Rejected", "warn");
  };
  const row = (each) =>
    h(
      "tr",
      h("td", { title: each.version > 0 && when(each.time) }, versionName(each.version)),
      h("td", state(each)),
      [each.labels, each.leaves].map((value) => h("td.number", figure(value))),
      h("td.number", `${figure(each.fixed_errors)} / ${figure(each.fixed_samples)}`),
    );
  const numbers = ["Labels", "Leaves", "Test errors"].map((name) => h("th.number", name));
  return h(
    "table",
    h("thead", h("tr", h("th", "Tree"), h("th", "State"), numbers)),
    h("tbody", versions.toReversed().slice(0, SHOWN_VERSIONS).map(row)),
  );
}
