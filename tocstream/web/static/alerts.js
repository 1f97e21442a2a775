// A bad scanner raises an alert for each page, so those of one kind in one book are shown as one.

import { figure, sentence } from "./dom.js";

export function mergeAlerts(alerts) {
  const kind = ({ station, book_id, signal, active }) =>
    JSON.stringify([station, book_id, signal, active]);
  return [...Map.groupBy(alerts, kind).values()].map((newestFirst) => {
    const [first, ...others] = newestFirst.toReversed();
    const more = others.length ? ` And ${figure(others.length)} more like it.` : "";
    const page_ids = [...new Set([first, ...others].flatMap((alert) => alert.page_ids))];
    return { ...first, message: sentence(first.message) + more, page_ids };
  });
}
