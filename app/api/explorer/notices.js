// What stands in for results: failures, missing spaces, and the request for the API key.

import { storeKey, storedKey } from "./api.js";
import { html, termText } from "./dom.js";
import { VIEWS, link } from "./state.js";

export const notice = (title, text, ...rest) =>
  html("section", { class: "notice" }, html("h2", {}, title), html("p", {}, text), rest);

/** Links, from pairs of a text and an address. */
export const choices = (links) =>
  html(
    "ul",
    { class: "choices" },
    links.map(([text, href]) => html("li", {}, html("a", { href }, termText(text)))),
  );

const command = (text) => html("code", { class: "command" }, text);

export const noSpaces = () =>
  notice(
    "No spaces yet",
    "Build one, then load this page again.",
    command("metaembed build starter"),
  );

export const oneSpace = () =>
  notice(
    "Comparing takes two spaces",
    "This server has one. Build another, then load this page again.",
    command("metaembed build --source vectors.txt --name mine"),
  );

export function failure(problem, state) {
  if (problem.suggestions) return unknownTerm(problem, state);
  const again = choices([["Try again", location.href]]);
  return notice("That did not work", problem.message, !(problem.status < 429) && again);
}

function unknownTerm({ term, suggestions }, state) {
  const name = VIEWS[state.view].terms.find((each) => state[each] === term);
  const canGuess = state.lookup !== "guess" && !document.querySelector("[name=lookup]").disabled;
  return notice(
    ["No term matches “", termText(term), "”"],
    suggestions.length ? "Perhaps one of these?" : "Nothing in this space is spelled like it.",
    choices(suggestions.map((text) => [text, link(state, { [name]: text })])),
    canGuess && html("a", { href: link(state, { lookup: "guess" }) }, "Guess from its spelling"),
  );
}

export function keyForm(retry) {
  const input = html("input", { type: "password", "aria-label": "API key", required: "" });
  const onsubmit = (event) => {
    event.preventDefault();
    storeKey(input.value.trim());
    retry();
  };
  return notice(
    storedKey() ? "That key was refused" : "This server needs its API key",
    "The key is kept in this tab alone, and never appears in a link or a curl line.",
    html("form", { onsubmit }, input, html("button", { class: "primary" }, "Unlock")),
  );
}
