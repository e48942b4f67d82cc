// The tabs and the query form: they show a state, and ask for the next one.

import { address, ask } from "./api.js";
import { addCompletion } from "./combobox.js";
import { counted, html } from "./dom.js";
import { VIEWS, fieldsOf, link } from "./state.js";

const COMPLETIONS = 8;

const form = document.querySelector("#query");
const tabs = document.querySelector("nav");
const controls = [...form.querySelectorAll("[name]")];
const field = (name) => form.elements[name];

export function listenToForm(go) {
  const entered = () => ({ view: form.dataset.view, ...Object.fromEntries(new FormData(form)) });

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const empty = VIEWS[form.dataset.view].terms.map(field).find((input) => !input.value);
    if (empty) empty.focus();
    else go(link(entered()));
  });
  form.querySelector(".options").addEventListener("change", ({ target }) => {
    // Another space has other languages.
    const reset = target.name === "space" ? { lang: "", target_lang: "" } : {};
    if (form.reportValidity()) go(link(entered(), reset));
  });
  for (const input of form.querySelectorAll(".terms input")) {
    addCompletion(input, async (prefix, signal) => {
      const { space, lang } = entered();
      const url = address("terms", { prefix, space, lang, k: COMPLETIONS });
      return (await ask(url, { signal })).terms.map(({ term }) => term);
    });
  }
}

export function hideForm() {
  form.hidden = tabs.hidden = true;
}

export function showForm(state, spaces) {
  form.hidden = tabs.hidden = false;
  form.dataset.view = state.view;
  for (const tab of tabs.children) {
    tab.href = link(state, { view: tab.dataset.view });
    tab.ariaCurrent = tab.dataset.view === state.view ? "page" : null;
  }

  const space = spaces.find(({ name }) => name === state.space);
  const names = spaces.map(({ name }) => name);
  const languages = Object.keys(space?.languages ?? {});
  offer("space", names);
  offer(
    "other",
    names.filter((name) => name !== state.space),
  );
  offer(
    "lang",
    languages.filter((lang) => lang !== space.lang),
    space?.lang,
  );
  offer("target_lang", languages, "the same");
  document.querySelector("#about").textContent = space
    ? `${counted(space.terms, "term")} · ${counted(space.dimensions, "dimension")}`
    : "";

  const idle = {
    other: names.length < 2,
    lang: languages.length < 2,
    target_lang: languages.length < 2,
    lookup: space?.policy === "verbatim",
  };
  for (const control of controls) {
    const { name } = control;
    control.disabled = !fieldsOf(state.view).includes(name) || idle[name];
    (control.closest("label") ?? control.parentElement).hidden = control.disabled;
    if (control.disabled) continue;
    if (control.type === "checkbox") control.checked = state[name] === control.value;
    else control.value = state[name] ?? "";
  }
}

function offer(name, values, whenUnset) {
  const options = values.map((value) => html("option", { value }, value));
  if (whenUnset) options.unshift(html("option", { value: "" }, whenUnset));
  field(name).replaceChildren(...options);
}
