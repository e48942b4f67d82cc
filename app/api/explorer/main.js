// Navigation: each URL is drawn once, and only the newest drawing reaches the page.

import { address, ask } from "./api.js";
import { hideForm, listenToForm, showForm } from "./form.js";
import { failure, keyForm, noSpaces } from "./notices.js";
import { VIEWS, link, readState } from "./state.js";
import { drawView } from "./views.js";

const results = document.querySelector("#results");
let catalog;
let pending;

async function show() {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  results.ariaBusy = true;
  const content = await draw(signal).catch(explain);
  if (signal.aborted) return;
  const hadFocus = results.contains(document.activeElement);
  results.replaceChildren(content);
  results.ariaBusy = false;
  document.querySelector("#status").textContent = results.querySelector("h2").textContent;
  if (hadFocus) results.focus();
  if (hadFocus || document.activeElement === document.body) firstEmptyBox()?.focus();
}

const firstEmptyBox = () =>
  [...document.querySelectorAll("input")].find((box) => box.offsetParent && !box.value);

async function draw(signal) {
  if (!catalog?.spaces.length) catalog = await ask(address("spaces"), { signal });
  if (!catalog.spaces.length) return noSpaces();
  const state = readState(catalog);
  const terms = VIEWS[state.view].terms.map((name) => state[name]).filter(Boolean);
  document.title = [...terms, "metaembed"].join(" · ");
  showForm(state, catalog.spaces);
  return drawView({ state, spaces: catalog.spaces, signal });
}

function explain(error) {
  if (error.status !== 401) return failure(error, catalog && readState(catalog));
  hideForm();
  return keyForm(show);
}

function go(url) {
  if (url !== link(readState(catalog))) history.pushState(null, "", url);
  show();
}

// Links within the page are real links, so they can also be copied or opened in a new tab.
document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href]");
  const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!catalog || anchor?.pathname !== location.pathname || modified) return;
  event.preventDefault();
  go(anchor.href);
});

// Pointing at a term lights it up wherever else it appears.
for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    const uri = target.closest("[data-uri]")?.dataset.uri;
    for (const element of results.querySelectorAll("[data-uri]")) {
      element.classList.toggle("lit", element.dataset.uri === uri);
    }
  });
}

addEventListener("popstate", show);
listenToForm(go);
show();
