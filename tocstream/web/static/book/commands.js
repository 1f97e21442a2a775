// All that an operator can do in a book, by key or by button.

import { bookLink, get } from "../api.js";
import { clamp, toast } from "../dom.js";
import { askForExport, askToMove } from "./dialogs.js";
import { MAX_LEVEL } from "./editor.js";

/** `view` has the parts of the book's view. They are looked up when a command runs. */
export function bookCommands(view) {
  const { draft, cursor } = view;

  const command = (keys, label, action) => ({
    keys,
    label,
    run() {
      if (!draft.book) return;
      action();
      view.draw();
    },
  });
  const once = (...parts) => ({ ...command(...parts), once: true });
  const ofEntry = (action) => () => cursor.entry && action(cursor.entry);
  const ofPage = (action) => () => cursor.page && action(cursor.page);

  const shift = (by) =>
    ofEntry((entry) => {
      const level = clamp(entry.level + by, 1, MAX_LEVEL);
      if (level !== entry.level) draft.change(entry, { level });
    });

  function point(entry) {
    if (entry.page !== cursor.number) draft.change(entry, { page_id: cursor.page.id });
  }

  function remove(entry) {
    draft.remove(entry);
    toast("Entry removed. Press u to undo.");
  }

  function undo() {
    const action = draft.undo();
    if (!action) toast("There is nothing to undo.");
    else if (action.entry_id) cursor.selectId(action.entry_id);
    else cursor.turnToId(action.page_id);
  }

  function seekDoubt() {
    if (!cursor.seekDoubt()) toast("No entry is doubtful.");
  }

  function seekContents() {
    const { pages } = draft.book;
    const found = [...pages.slice(cursor.number), ...pages].find((page) => page.is_contents);
    if (found) cursor.turnToId(found.id);
    else toast("No page is marked as contents.");
  }

  /** Goes round the books to review in their order. */
  async function openNext(isApproved) {
    const ids = (await get("books", { shelf: "review" })).books.map((book) => book.book_id);
    const others = [...ids.splice(ids.indexOf(draft.bookId) + 1), ...ids];
    const next = others.find((id) => id !== draft.bookId);
    if (next !== undefined) location.hash = bookLink(next);
    if (isApproved)
      toast(next === undefined ? "Approved. No other book needs review." : "Approved.");
    else if (next === undefined) toast("No other book needs review.");
  }

  async function approve() {
    if (draft.book.state !== "final") toast("A book can be approved once it is final.");
    else if (await draft.approve()) await openNext(true);
  }

  const add = ofPage(() => view.editor.add(cursor.entry?.level ?? 1, cursor.number));
  const mark = ofPage((page) => draft.mark(page, !page.is_contents));
  const move = ofPage(() => askToMove(draft, cursor.number));
  const leap = (by) => () => cursor.step(by * (view.list.rowsInSight - 1));
  const turn = (by) => () => cursor.turnTo(cursor.number + by);

  return {
    next: command(["ArrowDown", "j"], "Next entry", () => cursor.step(1)),
    previous: command(["ArrowUp", "k"], "Previous entry", () => cursor.step(-1)),
    screenDown: command(["PageDown"], "A screen of entries down", leap(1)),
    screenUp: command(["PageUp"], "A screen of entries up", leap(-1)),
    first: command(["Home"], "First entry", () => cursor.step(-Infinity)),
    last: command(["End"], "Last entry", () => cursor.step(Infinity)),
    doubt: command(["d"], "Next doubtful entry", seekDoubt),
    find: command(["/"], "Filter the entries", () => view.search.select()),
    edit: once(
      ["e", "Enter"],
      "Edit the entry",
      ofEntry(() => view.editor.edit()),
    ),
    add: command(["a"], "Add an entry on this page", add),
    remove: once(["x", "Delete"], "Remove the entry", ofEntry(remove)),
    raise: command(["[", "-"], "Raise the entry a level", shift(-1)),
    lower: command(["]", "+"], "Lower the entry a level", shift(1)),
    point: command(["p"], "Point the selected entry at this page", ofEntry(point)),
    undo: command(["u"], "Undo the last correction", undo),
    forward: command(["ArrowRight", "l"], "Next page", turn(1)),
    back: command(["ArrowLeft", "h"], "Previous page", turn(-1)),
    goTo: command(["g"], "Go to a page", () => view.pageNumber.select()),
    contents: command(["t"], "Go to the printed contents", seekContents),
    zoom: command(["z"], "Zoom in or out", () => view.sheet.toggleZoom()),
    mark: once(["c"], "Mark the page as contents, or not", mark),
    move: command(["m"], "Move the page", move),
    download: command(["s"], "Download an export", () => askForExport(draft, view.formats)),
    approve: once(["r"], "Approve, and open the next to review", approve),
    skip: command(["n"], "Open the next book to review", () => openNext(false)),
    leave: { keys: ["Escape"], label: "Back to the books", run: () => (location.hash = "") },
  };
}
