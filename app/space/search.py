"""Queries that rank the vocabulary: neighbours and analogies, one at a time or in batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from app.arrays import Floats, Rows
from app.space.errors import BadQuery
from app.space.lookup import Resolved
from app.space.pace import may_block
from app.space.similarity import cosines, direction
from app.space.space import Space
from app.store.ranking import Found, best
from app.terms import Term
from app.terms.lemmas import root

AnalogyMethod = Literal["cosadd", "cosmul"]

_COSMUL_EPSILON = 1e-6  # gensim's
# In logarithms 3CosMul is nearly this weighted sum: near an answer it is steepest in the far term.
_COSMUL_SLOPE = (-1.5, 1, 1)
_COSMUL_CANDIDATES = 200
_USUALLY_LEFT_OUT = 16


class Probe(NamedTuple):
    """What one search starts from."""

    lang: str
    terms: Sequence[Resolved]  # left out of the results
    vector: Floats | None = None  # none for a single term, which is its own direction
    multiplied: bool = False  # 3CosMul over the terms a, b and c


@dataclass(slots=True)
class Scope:
    """Which terms may be results, and how many."""

    k: int = 10
    target_lang: str | None = None
    fringe: bool = False
    max_rank: int | None = None
    min_similarity: float | None = None
    distinct: bool = False
    exact: bool = False
    with_query: bool = False
    candidates: Sequence[Resolved] | None = None  # where given, the only ones


class Hit(NamedTuple):
    term: Term
    score: float


def near(term: Resolved) -> Probe:
    return Probe(term.term.lang, (term,))


def near_sum(space: Space, terms: Sequence[Resolved], weights: Sequence[float]) -> Probe:
    shares = np.array(weights) / (np.abs(weights).max() or 1)
    return Probe(terms[0].term.lang, terms, direction(shares @ space.vectors(terms)))


def near_vector(space: Space, vector: Floats, lang: str | None) -> Probe:
    if len(vector) != space.manifest.dimensions or not np.isfinite(vector).all():
        raise BadQuery(
            f"A vector in this space is {space.manifest.dimensions} finite numbers; "
            f"this one has {np.isfinite(vector).sum()}, and a length of {len(vector)}."
        )
    return Probe(lang or space.manifest.lang, (), direction(vector / (np.abs(vector).max() or 1)))


def analogy(space: Space, terms: Sequence[Resolved], method: AnalogyMethod = "cosadd") -> Probe:
    """a is to b as c is to what? The answer is in the language of c."""
    multiplied = method == "cosmul"
    vector = near_sum(space, terms, _COSMUL_SLOPE if multiplied else (-1, 1, 1)).vector
    return Probe(terms[2].term.lang, terms, vector, multiplied)


def search(space: Space, probes: Sequence[Probe], scope: Scope) -> list[list[Hit]]:
    """The best `scope.k` terms for each probe. No filter shortens a list while matches remain."""
    if scope.max_rank and not space.manifest.ranked:
        raise BadQuery("max_rank needs frequencies, and this space's sources are alphabetical.")
    if scope.candidates is not None:
        return _among(space, probes, scope.candidates, scope)
    if len(probes) == 1 and (stored := _stored(space, probes[0], scope)) is not None:
        return [stored]
    may_block()
    results = [_stored(space, probe, scope) if len(probes) > 1 else None for probe in probes]
    groups: dict[tuple[str, bool, bool], list[int]] = {}
    for place, probe in enumerate(probes):
        if results[place] is None:
            kind = scope.target_lang or probe.lang, probe.multiplied, _is_own_row(probe, scope)
            groups.setdefault(kind, []).append(place)
    for (lang, *_), waiting in groups.items():
        pool = space.build.rows(lang, fringe=scope.fringe)[: scope.max_rank]
        left_out = max(sum(len(term.weights) for term in probes[p].terms) for p in waiting)
        # A probe of very many terms asks again alone, rather than deepen the search for all.
        wanted = (scope.k + min(left_out, _USUALLY_LEFT_OUT)) * (3 if scope.distinct else 1)
        while waiting:
            found = _rank(space, [probes[p] for p in waiting], min(wanted, len(pool)), pool, scope)
            for place, scores, rows in zip(waiting, *found, strict=True):
                whole = wanted >= len(pool)
                results[place] = _select(space, probes[place], scope, scores, rows, whole)
            waiting = [place for place in waiting if results[place] is None]
            wanted *= 4
    return [hits or [] for hits in results]


def _stored(space: Space, probe: Probe, scope: Scope) -> list[Hit] | None:
    """The answer from the neighbours that the build worked out, where they suffice."""
    table = space.build.neighbors
    if probe.vector is not None or scope.exact or scope.fringe:
        return None
    row, *more = probe.terms[0].weights
    if more or row >= len(table) or (scope.target_lang or probe.lang) != space.manifest.lang:
        return None
    scores, rows = table[row]["score"], table[row]["row"]
    if scope.max_rank:  # the table is of the space's own language, whose rows start at 0
        scores, rows = scores[rows < scope.max_rank], rows[rows < scope.max_rank]
    return _select(space, probe, scope, scores, rows, whole=False)


def _among(
    space: Space, probes: Sequence[Probe], candidates: Sequence[Resolved], scope: Scope
) -> list[list[Hit]]:
    """Rank a caller's own terms. A phrase with no row of its own is ranked whole."""
    may_block()
    allowed = {c.term: c for c in candidates if _is_frequent(space, c, scope.max_rank)}
    terms, results = list(allowed), []
    vectors = space.vectors(list(allowed.values()))
    for probe in probes:
        scores = _shown(probe, _scorer(space, [probe])(vectors)[0])
        order = (-scores).argsort(kind="stable")
        if scope.min_similarity is not None:
            order = order[scores[order] >= scope.min_similarity]
        left_out = () if scope.with_query else {resolved.term for resolved in probe.terms}
        hits = (Hit(terms[i], scores.item(i)) for i in order if terms[i] not in left_out)
        kept = _distinct(hits, probe.terms) if scope.distinct else hits
        results.append(list(islice(kept, scope.k)))
    return results


def _is_frequent(space: Space, resolved: Resolved, max_rank: int | None) -> bool:
    return not max_rank or all((space.build.rank(row) or 0) <= max_rank for row in resolved.weights)


def _rank(space: Space, probes: Sequence[Probe], k: int, pool: range, scope: Scope) -> Found:
    index, multiplied = space.build.index, probes[0].multiplied
    if not k:
        return Found(np.empty((len(probes), 0)), np.empty((len(probes), 0), np.int64))
    if multiplied and (scope.exact or index.is_exact(pool)):
        return index.scan(_scorer(space, probes), len(probes), k, pool)
    queries = _directions(space, probes)
    if not multiplied:
        of_terms = _is_own_row(probes[0], scope)
        return index.search(queries, k, pool, exact=scope.exact, of_terms=of_terms)
    # An index ranks by sums alone, so it proposes the best by the slope, to be scored in full.
    rows = index.search(queries, min(max(_COSMUL_CANDIDATES, 2 * k), len(pool)), pool).rows
    scores = [_scorer(space, [probe])(index.vectors(rows[i])) for i, probe in enumerate(probes)]
    return best(np.vstack(scores), rows, k)


def _is_own_row(probe: Probe, scope: Scope) -> bool:
    """Whether it is one term, searched for within its own language."""
    is_one_row = probe.vector is None and len(probe.terms[0].weights) == 1
    return is_one_row and scope.target_lang in (None, probe.lang)


def _directions(space: Space, probes: Sequence[Probe]) -> Floats:
    return np.array([space.vectors(p.terms)[0] if p.vector is None else p.vector for p in probes])


def _scorer(space: Space, probes: Sequence[Probe]) -> Callable[[Floats], Floats]:
    """From vectors to their scores, one line for each probe."""
    if probes[0].multiplied:
        # A batch of analogies repeats its terms, and each needs its cosines only once.
        terms = {term.term: term for probe in probes for term in probe.terms}
        places = {term: place for place, term in enumerate(terms)}
        a, b, c = np.array([[places[term.term] for term in probe.terms] for probe in probes]).T
        distinct = space.vectors(list(terms.values()))
        return lambda vectors: _cosmul(distinct @ vectors.T, a, b, c)
    queries = _directions(space, probes)
    return lambda vectors: queries @ vectors.T


def _shown(probe: Probe, scores: Floats) -> Floats:
    return scores.astype(np.float64).round(6) if probe.multiplied else cosines(scores)


def _cosmul(cosines: Floats, a: Rows, b: Rows, c: Rows) -> Floats:
    """Levy and Goldberg's 3CosMul, with cosines moved into [0, 1]."""
    shifted = np.maximum(1 + cosines, 0) / 2
    return shifted[b] * shifted[c] / (shifted + _COSMUL_EPSILON)[a]


def _select(
    space: Space, probe: Probe, scope: Scope, scores: Floats, rows: Rows, whole: bool
) -> list[Hit] | None:
    """Filter a ranking down to `k` hits. None if it ran out and is not the `whole` pool."""
    left_out = () if scope.with_query else {row for term in probe.terms for row in term.own_rows}
    shown = _shown(probe, scores)
    ranking = [
        pair for pair in zip(rows.tolist(), shown.tolist(), strict=True) if pair[0] not in left_out
    ]
    if scope.min_similarity is not None:
        whole = whole or bool(ranking and ranking[-1][1] < scope.min_similarity)
        ranking = [pair for pair in ranking if pair[1] >= scope.min_similarity]
    if len(ranking) < scope.k and not whole:
        return None
    if scope.distinct or scope.k > 50:
        may_block()
    ranking = ranking if scope.distinct else ranking[: scope.k]
    terms = space.build.terms([row for row, _ in ranking])
    hits = [Hit(term, score) for term, (_, score) in zip(terms, ranking, strict=True)]
    if scope.distinct:
        hits = list(islice(_distinct(hits, probe.terms), scope.k))
    return hits if whole or len(hits) == scope.k else None


def _distinct(hits: Iterable[Hit], query: Sequence[Resolved]) -> Iterator[Hit]:
    """The hits that are no form of the query or of an earlier hit."""
    seen = {_root(resolved.term) for resolved in query}
    for lang, name in (resolved.term for resolved in query if resolved.match == "composed"):
        seen.update(_root(Term(lang, word)) for word in name.split("_"))
    for hit in hits:
        if (root := _root(hit.term)) not in seen:
            seen.add(root)
            yield hit


@lru_cache(maxsize=1 << 12)
def _root(term: Term) -> Term:
    words = (root(word.removesuffix("'s"), term.lang) for word in term.name.split("_"))
    return Term(term.lang, "".join(words))  # `ice_creams` and `icecream` are one
