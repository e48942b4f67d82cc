// How a term was matched, and where its vector came from: /terms/describe as a card.

import { card, counted, html, termText } from "./dom.js";

const MATCHES = {
  exact: "has a row of its own",
  lemma: "is found by its base form",
  digits: "is found with its digits masked",
  composed: "is a weighted mean of its words",
  guess: "is estimated from its spelling",
};

export function matchCard({ space, query, standardized, rows }) {
  const facts = [
    ["Standardized", html("code", {}, termText(standardized))],
    ...(["composed", "guess"].includes(query.match)
      ? blendFacts(rows)
      : rowFacts(rows[0], standardized)),
  ];
  const fact = ([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value));
  return card(
    "match",
    ["How ", termText(query.text), " was matched"],
    html("span", { class: `badge ${query.match}` }, query.match),
    html("p", {}, `In ${space}, it ${MATCHES[query.match]}.`),
    html("dl", {}, facts.filter(([, value]) => value).map(fact)),
  );
}

const chips = (texts) =>
  texts.length > 0 && texts.map((text) => html("span", { class: "chip" }, termText(text)));

const rowFacts = (row, standardized) => [
  ["Row", row.uri !== standardized && html("code", {}, termText(row.uri))],
  ["Rank", row.rank?.toLocaleString("en")],
  ["Spellings", chips(row.spellings)],
  ["Sources", row.origin === "graph" ? "none: graph only" : chips(row.sources)],
  ["Filled in for", chips(row.filled)],
  ["Graph", row.edges > 0 && counted(row.edges, "edge")],
  ["Fringe", row.fringe && "left out of results"],
];

const blendFacts = (rows) => [
  ["Made from", chips(rows.map((row) => `${row.term} ${Math.round(100 * row.weight)}%`))],
];
