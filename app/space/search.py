"""Queries that rank the vocabulary: neighbours and analogies, one at a time or in batches."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from app.arrays import Floats, Rows, blocks
from app.space.errors import BadQuery
from app.space.lookup import Resolved
from app.space.pace import may_block
from app.space.similarity import cosines, direction
from app.space.space import Space
from app.store.index import Found, best
from app.terms import Term
from app.terms.lemmas import lemma

AnalogyMethod = Literal["cosadd", "cosmul"]

_COSMUL_EPSILON = 1e-6  # gensim's
_COSMUL_CANDIDATES = 200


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
            f"this one has {np.isfinite(vector).sum()} in {len(vector)}."
        )
    return Probe(lang or space.manifest.lang, (), direction(vector / (np.abs(vector).max() or 1)))


def analogy(space: Space, terms: Sequence[Resolved], method: AnalogyMethod = "cosadd") -> Probe:
    """a is to b as c is to what? The answer is in the language of c."""
    vector = near_sum(space, terms, (-1, 1, 1)).vector
    return Probe(terms[2].term.lang, terms, vector, multiplied=method == "cosmul")


def search(space: Space, probes: Sequence[Probe], scope: Scope) -> list[list[Hit]]:
    """The best `scope.k` terms for each probe. No filter shortens a list while matches remain."""
    if scope.max_rank and not space.manifest.ranked:
        raise BadQuery("max_rank needs frequencies, and this space's sources are alphabetical.")
    if len(probes) == 1 and (stored := _stored(space, probes[0], scope)) is not None:
        return [stored]
    may_block()
    results = [_stored(space, probe, scope) if len(probes) > 1 else None for probe in probes]
    groups: dict[tuple[str, bool], list[int]] = {}
    for place, probe in enumerate(probes):
        if results[place] is None:
            groups.setdefault((scope.target_lang or probe.lang, probe.multiplied), []).append(place)
    for (lang, _), waiting in groups.items():
        pool = _pool(space, lang, scope)
        left_out = max(sum(len(term.weights) for term in probes[p].terms) for p in waiting)
        wanted = (scope.k + left_out) * (3 if scope.distinct else 1)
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
    if probe.vector is not None or scope.exact or scope.fringe or scope.candidates is not None:
        return None
    row, *more = probe.terms[0].weights
    if more or row >= len(table) or scope.target_lang not in (None, probe.lang):
        return None
    scores, rows = table[row]["score"], table[row]["row"]
    if scope.max_rank:  # the table is of the space's own language, whose rows start at 0
        scores, rows = scores[rows < scope.max_rank], rows[rows < scope.max_rank]
    return _select(space, probe, scope, scores, rows, whole=False)


def _pool(space: Space, lang: str, scope: Scope) -> range | Rows:
    """The rows that results may come from."""
    if scope.candidates is None:
        return space.build.rows(lang, fringe=scope.fringe)[: scope.max_rank]
    return np.array(list(_candidates(space, scope)), np.int64)


def _candidates(space: Space, scope: Scope) -> Collection[int]:
    return {
        row
        for candidate in scope.candidates or ()
        for row in candidate.weights
        if row in space.build.rows(candidate.term.lang, fringe=True)[: scope.max_rank]
    }


def _rank(space: Space, probes: Sequence[Probe], k: int, pool: range | Rows, scope: Scope) -> Found:
    index = space.build.index
    if not k:
        return Found(np.empty((len(probes), 0)), np.empty((len(probes), 0), np.int64))
    queries = np.array(
        [space.vectors(p.terms)[0] if p.vector is None else p.vector for p in probes]
    )
    if not probes[0].multiplied:
        if isinstance(pool, range):
            return index.search(queries, k, pool, exact=scope.exact)
        return index.scan(lambda vectors: queries @ vectors.T, len(probes), k, pool)

    abc = space.vectors([term for probe in probes for term in probe.terms])
    if not isinstance(pool, range) or scope.exact or index.is_exact(pool):
        rows = np.arange(pool.start, pool.stop) if isinstance(pool, range) else pool
        return index.scan(lambda vectors: _cosmul(abc, vectors), len(probes), k, rows)
    # In logarithms 3CosMul is nearly CosAdd, so CosAdd's best hold its best.
    rows = index.search(queries, min(max(_COSMUL_CANDIDATES, 2 * k), len(pool)), pool).rows
    triples = zip(blocks(len(abc), 3), rows, strict=True)
    return best(np.vstack([_cosmul(abc[one], index.vectors(own)) for one, own in triples]), rows, k)


def _cosmul(abc: Floats, vectors: Floats) -> Floats:
    """Levy and Goldberg's 3CosMul, with cosines moved into [0, 1]."""
    shifted = np.maximum(1 + abc @ vectors.T, 0) / 2
    return shifted[1::3] * shifted[2::3] / (shifted[::3] + _COSMUL_EPSILON)


def _select(
    space: Space, probe: Probe, scope: Scope, scores: Floats, rows: Rows, whole: bool
) -> list[Hit] | None:
    """Filter a ranking down to `k` hits. None if it ran out and is not the `whole` pool."""
    left_out = () if scope.with_query else {row for term in probe.terms for row in term.own_rows}
    shown = scores.astype(np.float64).round(6) if probe.multiplied else cosines(scores)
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
        hits = _distinct(hits, probe.terms, scope.k)
    return hits if whole or len(hits) == scope.k else None


def _distinct(hits: Sequence[Hit], query: Sequence[Resolved], k: int) -> list[Hit]:
    """The first `k` hits that are no form of the query or of an earlier hit."""
    seen = {_root(resolved.term) for resolved in query}
    kept = []
    for hit in hits:
        if (root := _root(hit.term)) not in seen:
            seen.add(root)
            kept.append(hit)
            if len(kept) == k:
                break
    return kept


def _root(term: Term) -> Term:
    words = (lemma(word.removesuffix("'s"), term.lang) for word in term.name.split("_"))
    return Term(term.lang, "".join(words))  # `ice_creams` and `icecream` are one
