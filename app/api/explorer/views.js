// The three views. Each asks the API and returns what to show.

import { address, ask, vectorsOf } from "./api.js";
import { bars, rankChanges } from "./bars.js";
import { card, html, termText } from "./dom.js";
import { MOST_POINTS, map } from "./map.js";
import { matchCard } from "./match.js";
import { failure, oneSpace } from "./notices.js";
import { shareCard } from "./share.js";
import { VIEWS, fieldsOf, link, lookupOf, pick, textOf } from "./state.js";
import { welcome } from "./welcome.js";

export function drawView(context) {
  const { state } = context;
  if (state.view === "compare" && !state.other) return oneSpace();
  if (!VIEWS[state.view].terms.every((name) => state[name])) return welcome(context);
  return { neighbors, analogy, compare }[state.view](context);
}

async function neighbors(context) {
  const { url, answer, hits, matches } = await search(context, "neighbors");
  const title = ["Nearest to ", termText(answer.query.term)];
  return html(
    "div",
    { class: "view" },
    card("ranking", title, "cosine similarity", bars(hits)),
    await mapCard(context, [answer.query], hits),
    matches,
    shareCard(context.state, [url]),
  );
}

async function analogy(context) {
  const { url, answer, hits, matches } = await search(context, "analogy");
  const { a, b, c } = answer;
  const multiplied = context.state.method === "cosmul";
  const [minus, plus] = multiplied ? [" ÷ ", " × "] : [" − ", " + "];
  const title = [termText(b.term), minus, termText(a.term), plus, termText(c.term)];
  const arrows = [
    [0, 1],
    [2, 3],
  ]; // a to b, and c to the best answer
  return html(
    "div",
    { class: "view" },
    card("ranking", title, multiplied ? "3CosMul" : "CosAdd", bars(hits)),
    await mapCard(context, [a, b, c], hits, arrows),
    html("div", { class: "row" }, matches),
    shareCard(context.state, [url]),
  );
}

async function compare(context) {
  const { state } = context;
  const names = [state.space, state.other];
  const sides = await Promise.all(
    names.map((space) =>
      search(context, "neighbors", space).catch((problem) => {
        if (problem.status === 401) throw problem;
        return { problem, hits: [] }; // one space may well lack a term that the other has
      }),
    ),
  );
  const [left, right] = sides.map(({ hits }) => hits.map((hit) => hit.uri));
  const shared = new Set(left.filter((uri) => right.includes(uri)));
  const [first, second] = sides.map(({ problem, hits }, side) =>
    html(
      "div",
      { class: "side" },
      html("h3", {}, names[side]),
      problem ? failure(problem, state) : bars(hits, shared),
    ),
  );
  const columns = html("div", { class: "sides" }, first, rankChanges(left, right), second);
  const title = ["Nearest to ", termText(state.term), " in two spaces"];
  return html(
    "div",
    { class: "view" },
    card("comparison", title, `${shared.size} in common`, columns),
    html(
      "div",
      { class: "row" },
      sides.map((side) => side.matches),
    ),
    shareCard(
      state,
      names.map((space) => searchAddress({ ...state, space }, "neighbors")),
    ),
  );
}

const searchAddress = (state, route) => address(route, pick(state, fieldsOf(route)));

/** The ranking from one route in one space, and a card on how each term was matched. */
async function search(context, route, space = context.state.space) {
  const state = { ...context.state, space };
  const url = searchAddress(state, route);
  const describing = VIEWS[route].terms.map((name) =>
    address("terms/describe", { term: state[name], ...lookupOf(state) }),
  );
  const [answer, ...descriptions] = await Promise.all(
    [url, ...describing].map((each) => ask(each, { signal: context.signal })),
  );
  const hits = (answer.neighbors ?? answer.answers).map((hit) => ({
    ...linked(context, hit),
    score: hit.similarity ?? hit.score,
  }));
  return { url, answer, hits, matches: descriptions.map(matchCard) };
}

/** `term`, with the address of its own neighbours. */
function linked({ state, spaces }, term) {
  const lang = state.lang ?? spaces.find(({ name }) => name === state.space)?.lang;
  const view = state.view === "analogy" ? "neighbors" : state.view;
  return { ...term, href: link(state, { view, term: term.text ?? textOf(term, lang) }) };
}

async function mapCard(context, queries, hits, arrows) {
  const asked = queries.map((query) => ({ ...linked(context, query), asked: true }));
  const terms = [...asked, ...hits.slice(0, MOST_POINTS)];
  const texts = terms.map((term) => term.text ?? term.uri);
  const vectors = await vectorsOf(texts, lookupOf(context.state), context.signal);
  const points = terms.map((term, place) => ({ ...term, vector: vectors[place] }));
  const title = hits.length > MOST_POINTS ? `Map of the first ${MOST_POINTS}` : "Map";
  const note = arrows ? "arrows show the two steps" : "lines join the closest terms";
  return card(
    "atlas",
    title,
    note,
    map(
      points.filter((point) => point.vector),
      arrows,
    ),
  );
}
