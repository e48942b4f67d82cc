"""Ranking the vocabulary: from the stored neighbours, through the index, or among given terms."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from operator import attrgetter

import numpy as np

from app.arrays import Floats, Rows
from app.space import relations
from app.space.measures import cosine, directions, measure
from app.space.queries import Hit, Probe, Scope
from app.space.resolved import Resolved, vectors_of
from app.store.build import Build, Entry
from app.store.manifest import Order
from app.store.pool import Pool
from app.store.ranking import Found, best, stacked
from app.terms import Term
from app.terms.lemmas import family

_COSMUL_CANDIDATES = 64
_TRUSTED = 50_000  # the rank up to which confidence is high
_USUALLY_LEFT_OUT = 16
_FEW_SO_NEAR = 0.3
_REMEMBERED = 4_096  # lists of related rows. The terms most asked for have the most edges
_SPARE = 2  # for hits that turn out to be hidden
_READ_FOR_A_RANK = 2_000  # no list is longer, so no hidden term below these can be missed in one


class Searcher:
    def __init__(self, build: Build, is_offensive: Callable[[Term], bool]) -> None:
        self._build, self._is_offensive = build, is_offensive
        self._is_innocent = bytearray(build.manifest.rows)  # 1 for each row that was judged so
        self._related = lru_cache(_REMEMBERED)(partial(relations.related, build))

    def stored(self, probe: Probe, scope: Scope) -> list[Hit] | None:
        """The answer from the neighbours that the build worked out, where they suffice."""
        build, row = self._build, probe.row
        is_plain = not (scope.exact or scope.fringe or scope.relation) and scope.candidates is None
        is_home = (scope.target_lang or probe.lang) == build.manifest.lang
        if row is None or row >= len(build.neighbors) or not (is_plain and is_home):
            return None
        if self._order(scope) != "score":
            return None
        stored = build.neighbors[row]
        if scope.max_rank or scope.pos:
            stored = stored[self._pool(probe, scope).holds(stored["row"])]
        return self._select(probe, scope, stored["score"], stored["row"], "score", whole=False)

    def search(self, probes: Sequence[Probe], scope: Scope) -> list[list[Hit]]:
        """No filter shortens a list while matching terms remain."""
        results = [self.stored(probe, scope) for probe in probes]
        groups = defaultdict(list)
        for place, probe in enumerate(probes):
            if results[place] is None:
                is_home = probe.row is not None and scope.target_lang in (None, probe.lang)
                groups[scope.target_lang or probe.lang, probe.multiplied, is_home].append(place)
        for (*_, is_home), waiting in groups.items():
            pool = self._pool(probes[waiting[0]], scope)
            own = max(sum(len(term.weights) for term in probes[p].terms) for p in waiting)
            # A probe of very many terms asks again alone, rather than deepen the search for all.
            left_out = min(own, _USUALLY_LEFT_OUT) + len(scope.exclude)
            wanted = (scope.k + max(left_out, 1 + _SPARE)) * (3 if scope.distinct else 1)
            for order, count in self._attempts(scope, wanted):
                if not (waiting and pool.size):
                    break
                asked, whole = [probes[place] for place in waiting], count >= pool.size
                found = self._rank(asked, scope, min(count, pool.size), order, is_home)
                for place, scores, rows in zip(waiting, *found, strict=True):
                    results[place] = self._select(probes[place], scope, scores, rows, order, whole)
                waiting = [place for place in waiting if results[place] is None]
        return [hits or [] for hits in results]

    def related(self, probe: Probe, scope: Scope) -> list[Hit]:
        """Among the terms that the build's edges relate to the probe's."""
        lang = scope.target_lang or probe.lang
        rows = self._related_rows(probe, scope, lang)
        rows = rows[self._pool(probe, scope).holds(rows)]
        similarities = measure(self._build, [probe])(self._build.vectors(rows))[0]
        return self._select(probe, scope, similarities, rows, "similarity", whole=True) or []

    def among(self, probes: Sequence[Probe], scope: Scope) -> list[list[Hit]]:
        """Rank a caller's own items. None is doubted or hidden, and one may be the query itself."""
        allowed = [
            (place, item)
            for place, item in enumerate(scope.candidates or ())
            if isinstance(item, Resolved) and self._admits(item, scope)
        ]
        vectors = vectors_of(self._build, [item.weights for _, item in allowed])
        langs = {item.term.lang for _, item in allowed}

        def ranked(probe: Probe) -> list[Hit]:
            values = measure(self._build, [probe])(vectors)[0]
            summed = () if probe.vector is None or scope.with_query else probe.terms
            left_out = {resolved.term for resolved in (*summed, *scope.exclude)}
            related = {row for lang in langs for row in self._related_rows(probe, scope, lang).flat}
            hits = (
                Hit(item.term, item.label, shown, shown, place)
                for at in (-values).argsort(kind="stable").tolist()
                for place, item in [allowed[at]]
                for shown in [_shown_as(probe)(values.item(at))]
                if item.term not in left_out and (not scope.relation or item.row in related)
            )
            return self._first(hits, scope, summed)

        return list(map(ranked, probes))

    def place(self, probe: Probe, target: Resolved) -> int:
        """Where `target` stands, or would stand, in the probe's default list, from 1."""
        build, query = self._build, directions(self._build, [probe])[0]
        if target.term == probe.terms[0].term:
            return 1
        length = 1 if target.row is None else build.rows["length"][target.row]
        bar = vectors_of(build, [target.weights])[0] @ query * length
        pool = build.index.pool(target.term.lang)
        scores, rows = build.index.above(query, bar, pool)
        is_other = (rows != target.row) & ~np.isin(rows, probe.terms[0].own_rows, kind="sort")
        scores, rows = scores[is_other], rows[is_other]
        if not len(rows) or probe.offensive:
            return 1 + len(rows)
        first = best(scores[None], rows[None], _READ_FOR_A_RANK).rows[0]
        doubtful = build.entries([row for row in first.tolist() if not self._is_innocent[row]])
        return 1 + len(rows) - sum(not self._clears(row, term) for row, term, _ in doubtful)

    def _attempts(self, scope: Scope, count: int) -> Iterator[tuple[Order, int]]:
        """Ever longer rankings, for a list that the last one left short."""
        order = self._order(scope)
        if (scope.min_similarity or 0) >= _FEW_SO_NEAR and self._build.manifest.has_confidence:
            yield order, 3 * count
            order = "similarity"  # to find them all, since scores do not tell where they end
        while True:
            yield order, count
            count *= 4

    def _order(self, scope: Scope) -> Order:
        """Without confidence the two are one, and the index is built for scores."""
        return scope.order if self._build.manifest.has_confidence else "score"

    def _pool(self, probe: Probe, scope: Scope) -> Pool:
        lang = scope.target_lang or probe.lang
        return self._build.index.pool(lang, scope.fringe, scope.max_rank, scope.pos)

    def _rank(
        self, probes: Sequence[Probe], scope: Scope, k: int, order: Order, is_home: bool
    ) -> Found:
        build, index, pool = self._build, self._build.index, self._pool(probes[0], scope)
        queries = directions(build, probes)
        if not probes[0].multiplied:
            return index.search(queries, k, pool, order, exact=scope.exact, of_terms=is_home)

        def weighted(values: Floats, lengths: Floats) -> Floats:
            return values * lengths if order == "score" else values

        if scope.exact or index.is_exact(pool):
            near = measure(build, probes)
            return index.scan(lambda v, n: weighted(near(v / n[:, None]), n), len(probes), k, pool)

        # An index ranks by sums alone, so it proposes the best by the slope, to be scored in full.
        pools = [pool]
        if order == "score" and build.manifest.has_confidence:
            # The measure is far from zero for any term, so confidence weighs more than in a sum.
            trusted = replace(scope, max_rank=min(scope.max_rank or _TRUSTED, _TRUSTED))
            pools.append(self._pool(probes[0], trusted))
        count = max(_COSMUL_CANDIDATES, 2 * k)
        proposed = [index.search(queries, count, some, order).rows for some in pools if some.size]

        def scored(probe: Probe, rows: Rows) -> Found:
            values = measure(build, [probe])(build.vectors(rows))
            return best(weighted(values, build.rows["length"][rows]), rows[None], k)

        return stacked(list(map(scored, probes, map(np.unique, np.hstack(proposed)))))

    def _select(
        self, probe: Probe, scope: Scope, values: Floats, rows: Rows, order: Order, whole: bool
    ) -> list[Hit] | None:
        """Filter a ranking down to `k` hits. None if it ran out and is not the `whole` pool."""
        build, removed = self._build, self._build.removed
        left_out = {term.row for term in scope.exclude}
        for term in () if scope.with_query else probe.terms:
            left_out.update(term.own_rows)
        ranking = [
            (row, value / length if order == "score" else value, confidence)
            for row, value, (_, length, confidence, _) in zip(
                rows.tolist(), values.tolist(), build.rows.take(rows).tolist(), strict=True
            )
            if row not in left_out and row not in removed
        ]
        by_similarity = order == "similarity" or not build.manifest.has_confidence
        if ranking and by_similarity and scope.min_similarity is not None:
            whole = whole or _shown_as(probe)(ranking[-1][1]) < scope.min_similarity
        if not whole and (len(ranking) < scope.k or order != self._order(scope)):
            return None
        if order != self._order(scope) or scope.relation:
            ranking.sort(key=lambda r: -r[1] * (r[2] if scope.order == "score" else 1))
        hits = self._first(self._named(ranking, probe, scope), scope, probe.terms)
        # Half precision can swap two scores that agree to four decimals.
        hits.sort(key=attrgetter(scope.order), reverse=True)
        return hits if whole or len(hits) == scope.k else None

    def _named(
        self, ranking: Sequence[tuple[int, float, int]], probe: Probe, scope: Scope
    ) -> Iterator[Hit]:
        """Names are read as they are needed, since most lists lose none of their first terms."""
        shows_all, is_innocent = scope.offensive or probe.offensive, self._is_innocent
        show = _shown_as(probe)
        for start in range(0, len(ranking), scope.k):
            rows, values, percents = zip(*ranking[start : start + scope.k], strict=True)
            named = zip(rows, self._build.names(rows), values, percents, strict=True)
            for row, (term, label), value, percent in named:
                if shows_all or is_innocent[row] or self._clears(row, term):
                    shown = show(value)
                    yield Hit(term, label, shown, round(shown * percent * 1e4) / 1e6)

    def _clears(self, row: int, term: Term) -> bool:
        """Judge a row, and remember it if it is innocent."""
        self._is_innocent[row] = is_innocent = not self._is_offensive(term)
        return is_innocent

    def _first(self, hits: Iterable[Hit], scope: Scope, query: Sequence[Resolved]) -> list[Hit]:
        if (least := scope.min_similarity) is not None:
            hits = (hit for hit in hits if hit.similarity >= least)
        if scope.distinct:
            hits = _distinct(hits, [*query, *scope.exclude], self._build.manifest.languages)
        return list(islice(hits, scope.k))

    def _admits(self, item: Resolved, scope: Scope) -> bool:
        if not (scope.max_rank or scope.pos):
            return True
        pool = self._build.index.pool(item.term.lang, True, scope.max_rank, scope.pos)
        return bool(pool.holds(np.array(list(item.weights))).all())

    def _related_rows(self, probe: Probe, scope: Scope, lang: str) -> Rows:
        query = probe.terms[0] if scope.relation else None
        if query is None or query.row is None:
            return np.empty(0, np.int64)
        entry = Entry(query.row, query.term, query.label)
        return self._related(entry, scope.relation, lang, scope.sure)


def _shown_as(probe: Probe) -> Callable[[float], float]:
    return partial(round, ndigits=6) if probe.multiplied else cosine


def _distinct(
    hits: Iterable[Hit], known: Sequence[Resolved], langs: Sequence[str]
) -> Iterator[Hit]:
    """The hits that are no form of a known term or of an earlier hit."""

    def kin_of(lang: str, name: str) -> tuple[str, str]:
        # A guess can be in any language, and each one's dictionary takes memory for good.
        return lang, family(name, lang) if lang in langs else name

    terms = [resolved.term for resolved in known]
    for lang, name in (resolved.term for resolved in known if resolved.match == "composed"):
        terms += (Term(lang, word) for word in name.split("_"))
    seen = {kin_of(*term) for term in terms}
    for hit in hits:
        if (kin := kin_of(*hit.term)) not in seen:
            seen.add(kin)
            yield hit
