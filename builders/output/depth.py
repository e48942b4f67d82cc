"""How deep an approximate search must go, found from where sample queries' true neighbours lie.

A query whose tenth hit scores .6 has them all in its first few lists; one that reaches only .2 has
them scattered over half of the index. That holds for terms, sums and filters alike, so one formula
in such signs serves every kind of query.
"""

from typing import NamedTuple, get_args

import numpy as np
from scipy.optimize import linprog

from app.arrays import Floats, Mask, Rows, unit
from app.store.approximate import MEASURED_K, Approximate
from app.store.build import Build
from app.store.compressed import MISSING, Compressed
from app.store.manifest import Depth, Depths, Order, Plan, Segment
from app.store.pool import Part, Pool
from app.store.ranking import Found, stacked
from builders.core.parallel import map_blocks
from builders.core.progress import step
from builders.output.layer import write_records
from builders.output.routers import Lists

UNMEASURED = Depths.model_validate(
    dict.fromkeys(["terms", "analogies"], Depth(lists=0, candidates=0, recall=0))
)

# The promise is a recall of 0.99. These shares of the neighbours may be lost, which leaves a margin
# for the error of the sample. A candidate costs a small part of what a list does.
_LOST_BY_LISTS, _LOST_BY_CANDIDATES = 0.005, 0.001
_QUERIES, _FOR_ROUTERS = 2_000, 600
# The sample's queries by turns, each as the weights of a random direction and of some terms.
_TERM = 0, 1
_KINDS = (
    *[_TERM] * 8,
    *[(0, -1, 1, 1)] * 4,
    *[(0, *[1] * count) for count in (2, 4, 5)],
    *[(0, -1), (0, 1, -1), (1, 1), (1,), (1,)],
)
_MOST_TERMS, _ANSWERS = 5, 10
_FREQUENT = 30_000
_GLANCE = Plan(lists=8, candidates=48)
_CANDIDATES = 2_000, 32_000  # the second for queries that the first do not satisfy
_TIE = 0.0001


class _Sample(NamedTuple):
    queries: Floats
    own: Rows  # the terms that each is made of, padded with MISSING
    is_term: Mask

    def answers(self, found: Found) -> Found:
        """The first hits that are not the query's own terms."""
        is_own = (found.rows[:, :, None] == self.own[:, None]).any(axis=2)
        places = is_own.argsort(kind="stable")[:, :_ANSWERS]
        lines = np.arange(len(places))[:, None]
        return Found(found.scores[lines, places], found.rows[lines, places])


def measure_depths(build: Build, segment: Segment) -> None:
    """Write the segment's routers, and set its plans and depths."""
    parts = build.index.pool(segment.lang, segment.fringe).parts
    (part,) = (part for part in parts if part.segment is segment)
    compressed, sample = build.index.compressed[segment.file], _sample(build, segment.rows)
    has_confidence = (build.rows["confidence"][segment.start : segment.stop] < 100).any()
    queries = sample.queries

    def search(order: Order, *, exact: bool) -> Found:
        def some(block: slice) -> Found:
            k = _ANSWERS + _MOST_TERMS
            return build.index.search(queries[block], k, Pool([part]), order, exact=exact)

        return sample.answers(stacked(map_blocks(some, len(queries), 500)))

    with step(f"Measure recall ({segment.lang})"):
        lists, plans = Lists(compressed, part), build.manifest.plans.setdefault(segment.file, {})
        truths, needs = {}, {}
        for order in get_args(Order)[: 1 + has_confidence]:
            truths[order] = _, answers = search(order, exact=True)
            compressed.routers[order] = lists.router(queries[:_FOR_ROUTERS], answers[:_FOR_ROUTERS])
            plans[order], needs[order] = _plan(compressed, lists, part, order, queries, answers)
        write_records(compressed.routers_path, np.stack(list(compressed.routers.values())))
        found = search("score", exact=False)
    is_right = found.scores >= truths["score"][0][:, -1:] - _TIE

    def depth(among: Mask) -> Depth:
        lists, candidates = needs["score"][among].mean(axis=0).round()
        return Depth(lists=lists, candidates=candidates, recall=is_right[among].mean().round(4))

    segment.depths = Depths(terms=depth(sample.is_term), analogies=depth(~sample.is_term))


def _sample(build: Build, rows: range) -> _Sample:
    """Half of the queries are of frequent terms, and half of any."""
    random, turns = np.random.default_rng(0), np.arange(_QUERIES)
    kinds = [_KINDS[turn % len(_KINDS)] for turn in turns]
    weights = np.array([(*kind, *[0] * _MOST_TERMS)[: 1 + _MOST_TERMS] for kind in kinds], "f")
    among = np.where(turns // len(_KINDS) % 2, len(rows), len(rows[:_FREQUENT]))
    own = rows.start + random.integers(among, size=(_MOST_TERMS, _QUERIES))
    terms = list(map(build.vectors, own))
    noise = unit(random.standard_normal(terms[0].shape, np.float32))
    queries = unit(np.einsum("qt,tqd->qd", weights, [noise, *terms]))
    is_term = np.array([kind == _TERM for kind in kinds])
    return _Sample(queries, np.where(weights[:, 1:] != 0, own.T, MISSING), is_term)


def _plan(
    compressed: Compressed, lists: Lists, part: Part, order: Order, queries: Floats, answers: Rows
) -> tuple[Plan, Floats]:
    """And the lists and candidates that it gives each query."""
    search, lines = (
        Approximate(compressed, queries, MEASURED_K, part, order),
        np.arange(len(queries)),
    )
    met = search.lists.argsort()[lines[:, None, None], lists.homes(answers)].min(axis=2) + 1

    signs = search.signs(search.glance(_GLANCE.lists, _GLANCE.candidates))
    for_lists = _bound(signs, met, _LOST_BY_LISTS)
    depths = np.maximum(np.ceil(np.exp(signs @ for_lists)), _GLANCE.lists)[:, None]
    scanned = np.where(np.arange(compressed.lists) < depths, search.lists, MISSING)

    def places(block: slice) -> Rows:
        """Of the answers among the candidates. One that the codes lose calls for a full scan."""
        needed = np.where(met[block] <= depths[block], part.count, 1)
        for count in _CANDIDATES:
            if (lost := (needed == part.count).any(axis=1)).any():
                asked = search.rotated[block][lost], scanned[block][lost]
                rows = compressed.propose(*asked, count, part)
                is_it = rows[:, None] == answers[block][lost, :, None] - part.layer.start
                place = np.where(is_it.any(axis=2), is_it.argmax(axis=2) + 1, part.count)
                needed[lost] = np.minimum(needed[lost], place)
        return needed

    needed = np.vstack(map_blocks(places, len(queries), 50))
    for_candidates = _bound(signs, needed, _LOST_BY_CANDIDATES)
    weights = np.stack([for_lists, for_candidates], axis=1)
    needs = np.column_stack([depths.clip(max=compressed.lists), np.exp(signs @ for_candidates)])
    return _GLANCE.model_copy(update={"weights": list(map(tuple, weights.tolist()))}), needs


def _bound(signs: Floats, needs: Rows, share: float) -> Floats:
    """The weights of the least `exp(signs @ weights)` that only this share of the needs exceed.

    This is quantile regression, solved as its dual linear program.
    """
    signs = signs.repeat(needs.shape[1], axis=0)
    totals = share * signs.sum(axis=0)
    solved = linprog(-np.log(needs.ravel()), A_eq=signs.T, b_eq=totals, bounds=(0, 1))
    return -solved.eqlin.marginals  # type: ignore[no-any-return]
