// Files dropped anywhere on the page, or chosen, become books. Uploads outlive a change of view.

import { address, bookLink } from "../api.js";
import { badge, count, figure, fill, h, percent, sentence } from "../dom.js";
import { keyCap } from "../keys.js";

const BOOK_FILE = /\.(pdf|zip|cbz)$/i;
const MEGABYTE = 1e6;

const list = h("ul.uploads", { "aria-live": "polite" });
const language = h("input.language", { spellcheck: "false", title: "Such as eng or eng+fra" });
const picker = h("input", { type: "file", multiple: true, hidden: true, onchange: takeChosen });
let maxBytes;
let queue = Promise.resolve();

export const chooseFiles = () => picker.click();

export const uploadCard = h(
  "section.card",
  h(
    "div.drop",
    h("strong", "Drop a book here"),
    h("p.muted", "A PDF, a TIFF, a ZIP, or one book's page images"),
    h("button.primary", { onclick: chooseFiles }, "Choose files", keyCap("o")),
    h("label.muted", "Language of scans", language),
  ),
  list,
);

export function acceptDrops(settings) {
  maxBytes = settings.max_upload;
  language.value = settings.lang;
  document.body.append(picker);
  const showTarget = (isShown) => document.body.classList.toggle("dropping", isShown);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    showTarget(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || showTarget(false));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    showTarget(false);
    const hasFolder = [...event.dataTransfer.items].some((i) => i.webkitGetAsEntry()?.isDirectory);
    if (hasFolder) addRow("A folder").fail("drop the files that are in it, or a ZIP of it");
    else take([...event.dataTransfer.files]);
  });
}

function takeChosen() {
  take([...picker.files]);
  picker.value = "";
}

/** Each PDF and ZIP is a book, and all other files together are one. */
function take(files) {
  const pages = files.filter((file) => !BOOK_FILE.test(file.name));
  const books = files.filter((file) => BOOK_FILE.test(file.name)).map((file) => [file]);
  for (const book of pages.length ? [...books, pages] : books) {
    const more = book.length > 1 ? ` and ${count(book.length - 1, "more file")}` : "";
    const row = addRow(book[0].name + more);
    const lang = language.value.trim();
    queue = queue.then(() => upload(book, lang, row).then(row.succeed, (e) => row.fail(e.message)));
  }
}

function addRow(name) {
  const row = h("li");
  const dismiss = h("button.quiet", { "aria-label": "Dismiss", onclick: () => row.remove() }, "✕");
  const title = h("span.name", { title: name }, name);
  const show = (state) => fill(row, title, badge(state));
  show("Waiting");
  list.prepend(row);
  location.hash = "";
  return {
    show,
    succeed({ book_id, pages }) {
      const link = h("a.name", { href: bookLink(book_id) }, book_id);
      fill(row, link, badge(`${count(pages, "page")} sent`, "good"), dismiss);
    },
    fail(message) {
      const cause = sentence(message.replace(`${name}: `, ""));
      fill(row, title, badge("Refused", "bad"), dismiss, h("p.error", cause));
    },
  };
}

/** Through XMLHttpRequest, since fetch cannot report an upload's progress. */
function upload(files, lang, row) {
  return new Promise((resolve, reject) => {
    if (files.reduce((sum, file) => sum + file.size, 0) > maxBytes) {
      throw new Error(`it is larger than the limit of ${figure(maxBytes / MEGABYTE)} MB`);
    }
    const form = new FormData();
    for (const file of files) form.append("file", file);
    const sending = new XMLHttpRequest();
    sending.upload.onprogress = ({ loaded, total }) =>
      row.show(loaded < total ? percent(loaded / total) : "Checking");
    sending.onerror = () => reject(new Error("the upload was interrupted"));
    sending.onload = () =>
      sending.status === 200
        ? resolve(JSON.parse(sending.responseText))
        : reject(new Error(sending.responseText));
    sending.open("POST", address("books", { lang }));
    sending.send(form);
  });
}
