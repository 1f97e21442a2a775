// The shell: signing in, choosing the view from the address, and telling it when to refresh.
//
// A view is { title, element, commands, refresh(pulse), leave?() }.

import { address, get, request } from "./api.js";
import { bookView } from "./book/view.js";
import { complain, count, fill, h, sentence } from "./dom.js";
import { runCommand, showKeys } from "./keys.js";
import { acceptDrops, chooseFiles } from "./line/uploads.js";
import { lineView } from "./line/view.js";
import { modelsView } from "./models/view.js";

const RECONNECT_MS = 1500;
const byId = (id) => document.getElementById(id);

let settings, view, bookId, pulses, reconnecting;

const commands = () => [
  ...view.commands,
  { keys: ["1"], label: "Go to the books", run: () => (location.hash = "") },
  { keys: ["2"], label: "Go to the models", run: () => (location.hash = "models") },
  { keys: ["o"], label: "Open a file to process", run: chooseFiles },
  { keys: ["?"], label: "Show these keys", run: () => showKeys(commands()) },
];

function route() {
  const [name, query] = location.hash.slice(1).split("?");
  const values = new URLSearchParams(query);
  view?.leave?.();
  bookId = name === "book" ? values.get("book") : null;
  if (bookId !== null) view = bookView(bookId, values.get("page"), settings);
  else view = name === "models" ? modelsView() : lineView();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = (link.dataset.view === "models") === (name === "models") ? "page" : null;
  }
  document.title = `${view.title} · tocstream`;
  byId("view").replaceChildren(view.element);
  listen();
}

/** A browser has few connections to one server, so a hidden tab gives its own up. */
function listen() {
  clearTimeout(reconnecting);
  pulses?.close();
  if (document.hidden) return;
  pulses = new EventSource(address("pulse", { book: bookId }));
  pulses.onmessage = ({ data }) => {
    const pulse = JSON.parse(data);
    showConnection(pulse);
    view.refresh(pulse);
  };
  pulses.onerror = async () => {
    pulses.close();
    showConnection(null);
    reconnecting = setTimeout(listen, RECONNECT_MS);
    await get("settings").catch((error) => error.status === 401 && location.reload());
  };
}

function showConnection(pulse) {
  const problems = pulse?.problems ?? ["the server does not answer"];
  const backlog = pulse?.backlog ? ` · ${count(pulse.backlog, "event")} waiting` : "";
  byId("connection").className = `connection ${problems.length ? "bad" : "good"}`;
  fill(byId("connection"), problems.length ? "Interrupted" : `Live${backlog}`);
  fill(byId("problems"), `${problems.map(sentence).join(". ")}. Trying again.`);
  byId("problems").hidden = !problems.length;
}

function askForToken() {
  const token = h("input", { type: "password", autocomplete: "current-password", required: true });
  const failure = h("p.error", { role: "alert" });
  async function signIn(event) {
    event.preventDefault();
    try {
      const headers = { Authorization: `Bearer ${token.value.replace(/[^!-~]/g, "")}` };
      await request("session", {}, { method: "POST", headers });
      location.reload();
    } catch (error) {
      fill(failure, error.status === 401 ? "That is not the token." : sentence(error.message));
      token.select();
    }
  }
  const form = h(
    "form.card.sign-in",
    { onsubmit: signIn },
    h("h1", "Sign in"),
    h("p.muted", "This line is open to the network, so it needs the token it was started with."),
    h("label", "Token", token),
    failure,
    h("button.primary", "Sign in"),
  );
  document.body.classList.add("locked");
  fill(byId("view"), form);
  token.focus();
}

try {
  settings = await get("settings");
  acceptDrops(settings);
  addEventListener("hashchange", route);
  addEventListener("keydown", (event) => runCommand(event, commands()));
  addEventListener("unhandledrejection", (event) => complain(event.reason));
  document.addEventListener("visibilitychange", listen);
  byId("keys").onclick = () => showKeys(commands());
  route();
} catch (error) {
  if (error.status === 401) askForToken();
  else complain(error);
}
