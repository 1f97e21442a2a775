// Building elements. A string only ever becomes a text node, so no document can bring markup.

const SVG = "http://www.w3.org/2000/svg";
const TOAST_MS = 3500;
const ERROR_TOAST_MS = 12000;

/** h("a.quiet", { href, onclick }, "text", child): a tag with classes, attributes and children. */
export const h = (...parts) => build((tag) => document.createElement(tag), ...parts);
export const svg = (...parts) => build((tag) => document.createElementNS(SVG, tag), ...parts);

function build(create, name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = create(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key === "style") Object.assign(element.style, value);
    else if (key === "class") classes.push(value);
    else if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (isShown(value)) element.setAttribute(key, value);
  }
  if (classes.some(Boolean)) element.setAttribute("class", classes.filter(Boolean).join(" "));
  element.append(...flatten(children));
  return element;
}

const isShown = (value) => value !== null && value !== undefined && value !== false;
const flatten = (children) => children.flat(Infinity).filter(isShown);

/** Replace the children, unless they would look the same. Focus stays on the same `data-key`. */
export function fill(parent, ...children) {
  const draft = parent.cloneNode();
  draft.append(...flatten(children));
  if (draft.isEqualNode(parent)) return;
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...draft.childNodes);
  const keyed = key ? [...parent.querySelectorAll("[data-key]")] : [];
  keyed.find((element) => element.dataset.key === key)?.focus({ preventScroll: true });
}

export function toast(message, isError = false) {
  const note = h("p.toast", { class: isError && "bad", onclick: () => note.remove() }, message);
  const toasts = document.getElementById("toasts");
  fill(toasts, [...toasts.querySelectorAll(".bad")].slice(-2), note);
  setTimeout(() => note.remove(), isError ? ERROR_TOAST_MS : TOAST_MS);
}

export const complain = (error) => toast(sentence(error.message), true);

export function openDialog(title, ...content) {
  const close = h("button.quiet", { "aria-label": "Close", onclick: () => dialog.close() }, "✕");
  const dialog = h(
    "dialog",
    { "aria-label": title, closedby: "any", onclose: () => dialog.remove() },
    h("header", h("h2", title), close),
    content,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export const card = (title, aside, ...content) =>
  h("section.card", h("header", h("h2", title), aside), content);

export const empty = (title, text) => h("div.empty", h("strong", title), text && h("p", text));

export const badge = (text, tone) => h("span.badge", { class: tone }, text);

export const figure = (value, digits = 0) =>
  value.toLocaleString("en", { maximumFractionDigits: digits });

export const percent = (share, digits = 0) => `${figure(100 * share, digits)}%`;

export const count = (amount, one, many = `${one}s`) =>
  `${figure(amount)} ${amount === 1 ? one : many}`;

const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Our messages begin in lower case. One that begins with a file's name stays as it is. */
export const sentence = (text) => (/^[a-z]+( |$)/.test(text) ? capital(text) : text);

export const inWords = (identifier) => capital(identifier.replace(/[_-]/g, " "));

export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
