// One book: its growing table of contents beside the page that the selected entry points to.

import { mergeAlerts } from "../alerts.js";
import { paced, unlessOutage } from "../api.js";
import { empty, figure, fill, h, sentence } from "../dom.js";
import { commandButton } from "../keys.js";
import { bookCommands } from "./commands.js";
import { Cursor } from "./cursor.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { EntryList, isDoubtful } from "./entries.js";
import { bookTools, heading } from "./head.js";
import { Sheet } from "./sheet.js";

const REFRESH_MS = 150;
const SAMPLE_PAGES = 10;

export function bookView(bookId, pageId, { formats }) {
  const cursor = new Cursor(pageId);
  const draft = new Draft(bookId, () => act(() => cursor.follow(draft.book)));
  const [head, notes] = [h("header.book-head"), h("div.notes")];
  const [listTools, pageFacts, pageTools] = [h("div.tools"), h("div.facts"), h("div.tools")];
  const element = h("div.book");
  const parts = { draft, cursor, formats, draw };
  const commands = bookCommands(parts);
  let alerts = [];

  function act(action) {
    action();
    draw();
  }

  const turnTo = (number) => act(() => cursor.turnTo(number));
  const select = (entry) => act(() => cursor.select(entry));
  const backToList = (event) => {
    if (!["Enter", "ArrowDown", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape" && event.target === search) filter((search.value = ""));
    list.focus();
  };

  const list = new EntryList({ onSelect: select, onOpen: commands.edit.run });
  const search = h("input.search", {
    type: "search",
    placeholder: "Filter entries",
    "aria-label": "Filter entries",
    oninput: () => filter(search.value),
    onkeydown: backToList,
  });
  const pageNumber = h("input", {
    inputmode: "numeric",
    "aria-label": "Go to page",
    onchange: () => turnTo(Number(pageNumber.value) || cursor.number),
    onkeydown: backToList,
  });
  const editor = new Editor({
    commands,
    onAdd: add,
    onChange: (entry, { page, ...fields }) =>
      draft.change(entry, { ...fields, page_id: draft.book.pages[page - 1]?.id }),
    onPage: turnTo,
    onDone: () => act(() => list.focus()),
  });
  const sheet = new Sheet(bookId, {
    onPage: turnTo,
    onEntry: select,
    onLine: (text, number) => {
      if (!editor.isEditing) commands.add.run();
      editor.takeLine(text, number);
    },
    onLines: (lines) => editor.offerLines(lines),
  });
  Object.assign(parts, { list, search, pageNumber, editor, sheet });

  const turner = (text, { label, run }) =>
    h("button.small", { "aria-label": label, title: label, onclick: run }, text);
  const pager = h(
    "div.pager",
    turner("‹", commands.back),
    pageNumber,
    turner("›", commands.forward),
  );
  const legend = h("div.legend", h("span", "Entry"), h("span", "Printed"), h("span", "Page"));
  const panes = h(
    "div.panes",
    h("section.card", h("header", search, listTools), legend, list.element, editor.element),
    h("section.card", h("header", pager, pageFacts, pageTools), sheet.elements),
  );

  function filter(query) {
    act(() => cursor.filter(query));
    list.reveal();
  }

  function add({ title, level, page }) {
    const { entries, pages } = draft.book;
    const index = entries.findLastIndex((entry) => entry.page && entry.page <= page) + 1;
    cursor.query = search.value = "";
    cursor.selectId(draft.add(title, level, pages[page - 1].id, index));
  }

  function draw() {
    const { book } = draft;
    if (!panes.isConnected) {
      element.replaceChildren(head, notes, panes);
      list.focus();
    }
    fill(head, heading(draft), bookTools(draft, commands));
    drawNotes(book);
    drawList(book);
    drawPage(book);
  }

  function drawNotes({ state, review_reasons: reasons }) {
    const note = ({ id, message, page_ids }) => {
      const link = (page) => {
        const onclick = () => act(() => cursor.turnToId(page));
        return h("button", { "data-key": `${id} ${page}`, title: "Show this page", onclick }, page);
      };
      return h("p.banner.warn", message, page_ids.slice(0, SAMPLE_PAGES).map(link));
    };
    const others = reasons.filter((reason) => !alerts.some(({ message }) => message === reason));
    fill(
      notes,
      state === "final" &&
        others.length > 0 &&
        h("p.banner.warn", others.map(sentence).join(" · ")),
      mergeAlerts(alerts).map(note),
    );
  }

  function drawList(book) {
    const doubts = book.entries.filter(isDoubtful).length;
    fill(
      listTools,
      cursor.query ? h("small", `${figure(cursor.entries.length)} found`) : null,
      doubts > 0 &&
        commandButton("button.small.warn", `${figure(doubts)} doubtful`, commands.doubt),
      commandButton("button.small", "Undo", commands.undo, { disabled: !draft.canUndo }),
    );
    list.show(cursor.entries, cursor.entry, noEntries(book, cursor.query));
    editor.show(cursor.entry, book.pages.length);
  }

  function drawPage(book) {
    const { page, number, entry } = cursor;
    const pressed = { "aria-pressed": String(Boolean(page?.is_contents)) };
    const isPointed = !entry || entry.page === number;
    if (document.activeElement !== pageNumber) pageNumber.value = number;
    fill(
      pageFacts,
      `of ${figure(book.pages.length)}`,
      page?.label && h("span", " · printed ", h("bdi", page.label)),
    );
    fill(
      pageTools,
      commandButton("button.small", "Point here", commands.point, { disabled: isPointed }),
      commandButton("button.small", "Contents", commands.mark, pressed),
      commandButton("button.small", "Move", commands.move),
      commandButton("button.small", "Zoom", commands.zoom),
    );
    sheet.show(book, number, entry);
  }

  const load = paced(async () => {
    try {
      await draft.load();
    } catch (error) {
      if (error.status !== 404) return unlessOutage(error);
      const text = "It appears here as soon as a worker takes it up.";
      fill(element, h("section.card", empty(`Waiting for ${bookId}`, text)));
    }
  }, REFRESH_MS);

  return {
    title: bookId,
    element,
    commands: Object.values(commands),
    refresh(pulse) {
      const { book } = draft;
      alerts = pulse.alerts;
      if (!book?.revision || book.revision !== pulse.revision) load();
      if (book) drawNotes(book);
    },
  };
}

function noEntries({ state }, query) {
  if (query) return empty("No entry matches");
  if (state !== "final") return empty("No entries yet", "They appear as the pages are read.");
  return empty("No entries were found", "Turn to a heading and click it, or press a, to add one.");
}
