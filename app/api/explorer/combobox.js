// Completion for a text box, after the ARIA combobox pattern with manual selection.

import { html, termText } from "./dom.js";

const PAUSE_MS = 80;

/** `complete(text, signal)` gives the choices. Taking one submits the box's form. */
export function addCompletion(input, complete) {
  const list = html("ul", {
    id: `${input.name}-choices`,
    role: "listbox",
    "aria-label": "Completions",
    onmousedown: (event) => event.preventDefault(), // the focus stays in the box
    onclick: (event) => event.preventDefault(), // a label around the box would click it again
  });
  const box = html("div", { class: "combobox" });
  input.replaceWith(box);
  box.append(input, list);
  Object.assign(input, {
    role: "combobox",
    ariaAutoComplete: "list",
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: false,
    dir: "auto",
  });
  input.setAttribute("aria-controls", list.id);

  let choices = [];
  let active = -1;
  let pending;

  function show(texts) {
    choices = texts;
    list.replaceChildren(...texts.map(option));
    list.hidden = !texts.length;
    input.ariaExpanded = !list.hidden;
    activate(-1);
  }

  function option(text, place) {
    const attributes = { id: `${list.id}-${place}`, role: "option", onclick: () => take(place) };
    return html("li", attributes, termText(text));
  }

  function activate(place) {
    active = place;
    [...list.children].forEach((item, index) => (item.ariaSelected = index === place));
    if (place < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", list.children[place].id);
  }

  function take(place) {
    input.value = choices[place];
    close();
    input.form.requestSubmit();
  }

  function close() {
    pending?.abort();
    show([]);
  }

  async function open() {
    if (!input.value) return close();
    pending?.abort();
    activate(-1);
    const { signal } = (pending = new AbortController());
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
    // The search itself reports whatever is wrong with the text or the server.
    const texts = await complete(input.value, signal).catch(() => []);
    if (!signal.aborted) show(texts);
  }

  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      if (list.hidden) open();
      else if (event.key === "ArrowDown") activate((active + 1) % choices.length);
      else activate((active > 0 ? active : choices.length) - 1);
    } else if (event.key === "Enter" && active >= 0) {
      event.preventDefault();
      take(active);
    } else if (event.key === "Enter" || event.key === "Escape") {
      close();
    }
  });
  input.addEventListener("input", open);
  input.addEventListener("blur", close);
  addEventListener("popstate", close);
  close();
}
