// What the page shows is a function of its URL. Fields are named as the API names them.

import { address } from "./api.js";

const DEFAULTS = { view: "neighbors", k: "15", method: "cosadd" };
const OPTIONS = ["space", "lang", "target_lang", "k", "distinct", "lookup"];

export const VIEWS = {
  neighbors: { terms: ["term"], options: OPTIONS },
  analogy: { terms: ["a", "b", "c"], options: [...OPTIONS, "method"] },
  compare: { terms: ["term"], options: [...OPTIONS, "other"] },
};

export const fieldsOf = (view) => [...VIEWS[view].terms, ...VIEWS[view].options];

export const pick = (state, names) => Object.fromEntries(names.map((name) => [name, state[name]]));

/** The options that decide which row a text reaches. */
export const lookupOf = (state) => pick(state, ["space", "lang", "lookup"]);

export function readState(catalog) {
  const given = [...new URLSearchParams(location.search)].filter(([, value]) => value);
  const state = { ...DEFAULTS, space: catalog.default, ...Object.fromEntries(given) };
  if (!Object.hasOwn(VIEWS, state.view)) state.view = DEFAULTS.view;
  const names = catalog.spaces.map((space) => space.name);
  state.space ??= names[0];
  if (!state.other || state.other === state.space) {
    state.other = names.find((name) => name !== state.space);
  }
  return state;
}

export function link(state, changes = {}) {
  const next = { ...state, ...changes };
  const telling = ["view", ...fieldsOf(next.view)].filter((name) => next[name] !== DEFAULTS[name]);
  return address(".", pick(next, telling));
}

/** Text that reaches `term` again: its name, unless only its URI is unambiguous. */
export const textOf = (term, lang) =>
  term.lang === lang && !term.term.includes("/c/") ? term.term : term.uri;
