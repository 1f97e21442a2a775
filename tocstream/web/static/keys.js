// The keyboard. A command is { keys, label, run, once? }, and the same list makes the help.
// One that is `once` does not repeat while its key is held.

import { h, openDialog } from "./dom.js";

const NAMES = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
  Delete: "Del",
  PageUp: "PgUp",
  PageDown: "PgDn",
};

export const keyCap = (key) => h("kbd", { "aria-hidden": "true" }, NAMES[key] ?? key);

/** A button that does what a key does, and shows that key. */
export function commandButton(name, text, { keys: [key], label, run }, attributes = {}) {
  const own = { type: "button", title: label, "aria-keyshortcuts": key, "data-key": key };
  return h(name, { ...own, ...attributes, onclick: () => run() }, text, keyCap(key));
}

export function runCommand(event, commands) {
  const { target, key } = event;
  const isTyping = target.matches("input:not([type=range]), select, textarea");
  const isPressing = key === "Enter" && target.matches("a, button, summary");
  const isBrowsers = event.metaKey || event.ctrlKey !== event.altKey; // AltGr sets both
  if (event.defaultPrevented || isBrowsers || document.querySelector("dialog[open]")) return;
  if (isTyping && key === "Escape") target.blur();
  const command = !isTyping && !isPressing && commands.find(({ keys }) => keys.includes(key));
  if (command) {
    event.preventDefault();
    if (!(command.once && event.repeat)) command.run();
  }
}

export function showKeys(commands) {
  const row = ({ keys, label }) =>
    h(
      "div",
      h("dt", label),
      h(
        "dd",
        keys.map((key) => h("kbd", NAMES[key] ?? key)),
      ),
    );
  openDialog("Keys", h("dl.keys", commands.map(row))).classList.add("wide");
}
