// A ranking as bars, and the lines that join two rankings.

import { html, svg, termText } from "./dom.js";

/** Where `shared` is given, the terms outside it are marked. */
export function bars(hits, shared) {
  if (!hits.length) return html("p", { class: "quiet" }, "No other term fits these options.");
  const full = Math.max(1, hits[0].score); // 3CosMul can pass 1
  const bar = ({ uri, term, lang, href, score }) => {
    const alone = shared && !shared.has(uri);
    return html(
      "a",
      { href, title: term, "data-uri": uri, class: alone ? "alone" : "" },
      html("span", { class: "term", lang }, termText(term)),
      html("span", { class: "bar", style: { "--share": Math.max(score, 0) / full } }),
      html("data", { value: score }, score.toFixed(3)),
      alone && html("span", { class: "unseen" }, "in this space only"),
    );
  };
  return html(
    "ol",
    { class: "bars" },
    hits.map((hit) => html("li", {}, bar(hit))),
  );
}

/** A curve from each URI's place on the left to its place on the right. One unit is one row. */
export function rankChanges(left, right) {
  const rows = Math.max(left.length, right.length, 1);
  const curves = left.map((uri, place) => {
    const [from, to] = [place + 0.5, right.indexOf(uri) + 0.5];
    return to > 0 && svg("path", { "data-uri": uri, d: `M0 ${from} C.5 ${from} .5 ${to} 1 ${to}` });
  });
  const frame = { viewBox: `0 0 1 ${rows}`, preserveAspectRatio: "none", "aria-hidden": true };
  return svg("svg", { ...frame, class: "changes", style: { "--rows": rows } }, curves);
}
