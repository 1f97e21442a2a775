// What a book's view asks in a dialog: which export, where a page goes, and how the reader learned.

import { request } from "../api.js";
import { clamp, complain, fill, h, openDialog } from "../dom.js";
import { adaptationChart } from "../models/adaptation.js";

const REVOKE_MS = 60000;
const FORMATS = {
  pdf: ["PDF", "The pages with bookmarks and searchable text"],
  json: ["JSON", "The table of contents, as in a toc event"],
  outline: ["Outline", "Indented text, to edit by hand"],
  text: ["Text", "All that is printed, in reading order"],
  markdown: ["Markdown", "The text under its headings"],
  sections: ["Sections", "One JSON line for each section"],
  mets: ["METS", "The logical and physical structure"],
  alto: ["ALTO", "Words and their places, a file a page"],
  iiif: ["IIIF", "A manifest with ranges"],
  reader: ["Reader", "What was learned of this book's type"],
  all: ["Everything", "All of these in one ZIP"],
};

export function askForExport(draft, files) {
  const { book } = draft;
  const hasLearned = book.adaptation.some(({ version, kept }) => version > 0 && kept);
  const choices = Object.entries(files)
    .filter(([name]) => name !== "reader" || hasLearned)
    .map(([name, file]) => choice(draft, name, file));
  const step = (event) => {
    const by = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    choices[clamp(choices.indexOf(document.activeElement) + by, 0, choices.length - 1)].focus();
  };
  openDialog(
    "Download",
    book.state !== "final" && h("p.banner.warn", "The book is not final: this is how it stands."),
    h("div.choices", { onkeydown: step }, choices),
  );
  choices[0].focus();
}

function choice(draft, format, file) {
  const [name, purpose] = FORMATS[format] ?? [format, ""];
  const status = h("code", file);
  async function download() {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      fill(status, "Saving corrections…");
      await draft.saved();
      fill(status, "Preparing…");
      await save(await request("export", { book: draft.bookId, format }));
    } catch (error) {
      button.closest("dialog").close();
      complain(error);
    }
    fill(status, file);
    button.ariaBusy = null;
  }
  const button = h("button", { onclick: download }, h("strong", name), h("span", purpose), status);
  return button;
}

async function save(response) {
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_MS);
}

export function askToMove(draft, number) {
  const { pages } = draft.book;
  const after = h("input", { type: "number", required: true, min: 0, max: pages.length });
  function move(event) {
    event.preventDefault();
    dialog.close();
    const place = after.valueAsNumber;
    if (place !== number && place !== number - 1) draft.move(pages[number - 1], pages[place - 1]);
  }
  const dialog = openDialog(
    `Move page ${number}`,
    h(
      "form",
      { onsubmit: move },
      h("label", "After page", after),
      h("small", "Pages count from the first image. Give 0 to put it first."),
      h("button.primary", "Move"),
    ),
  );
  after.focus();
}

export function showAdaptation({ adaptation }) {
  openDialog("How the reader learned this book", h("div.padded", adaptationChart(adaptation)));
}
