// The top of a book's view: its name, its state, and what can be done to it as a whole.

import { badge, count, figure, h } from "../dom.js";
import { commandButton } from "../keys.js";
import { showAdaptation } from "./dialogs.js";

export function heading({ book, isSaving }) {
  const { book_id, station, pages, entries } = book;
  const read = pages.filter((page) => page.version || page.failure).length;
  const progress = read < pages.length ? `${figure(read)} of ` : "";
  const facts = [progress + count(pages.length, "page"), count(entries.length, "entry", "entries")];
  return [
    h("a.back", { href: "#", "aria-label": "Back to the books" }, "‹"),
    h("h1", { title: book_id }, book_id),
    state(book),
    h("span.facts", [station, ...facts].filter(Boolean).join(" · ")),
    h("span.saving", { role: "status" }, isSaving && "Saving…"),
  ];
}

function state({ state, review_reasons, is_approved }) {
  if (state !== "final") return badge(state === "open" ? "Open for pages" : "Finishing", "busy");
  if (review_reasons.length) return badge("Needs review", "warn");
  return badge(is_approved ? "Approved" : "Final", "good");
}

export function bookTools(draft, commands) {
  const { state, adaptation, review_reasons, revision } = draft.book;
  const button = (text, title, onclick) => h("button", { title, "data-key": text, onclick }, text);
  const needsReview = state === "final" && review_reasons.length > 0;
  return h(
    "div.tools",
    adaptation.length > 0 &&
      button("Adaptation", "How the reader learned this book", () => showAdaptation(draft.book)),
    state === "open" && button("Close book", "No more pages will come", () => draft.close()),
    commandButton(needsReview ? "button" : "button.primary", "Download", commands.download, {
      disabled: !revision,
    }),
    needsReview && commandButton("button.primary", "Approve", commands.approve),
  );
}
