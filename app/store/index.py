"""The search over a build's vectors.

A stored vector is as long as its term's confidence, so its dot product with a query is its score.
A large segment is searched through its compressed index, and a small one in full.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from app.arrays import Floats, Mask, Rows, blocks
from app.store.approximate import Approximate
from app.store.compressed import Compressed
from app.store.layer import Layer
from app.store.manifest import Depths, Manifest, Order, Plan, Segment
from app.store.pool import Part, Pool
from app.store.ranking import Found, best, merged, scan, stacked
from app.store.rows import POS_BITS, PartOfSpeech

_QUERIES_AT_ONCE = 512
_QUERIES_WORTH_A_PRODUCT = 8  # from here on, one matrix product beats a pass for each query
_NARROW = 4_000  # rows, of which a full scan costs what the shallowest approximate search does


class Index:
    def __init__(self, folder: Path, layers: Sequence[Layer], manifest: Manifest) -> None:
        self.compressed = {
            segment.file: Compressed(folder / segment.file)
            for segment in manifest.segments
            if segment.depths
        }
        self._plans = manifest.plans
        self.pool = lru_cache(128)(partial(_pool, layers, np.array(manifest.removed, np.int64)))

    def is_exact(self, pool: Pool) -> bool:
        return not any(map(_depths, pool.parts))

    def search(
        self,
        queries: Floats,
        k: int,
        pool: Pool,
        order: Order = "score",
        *,
        exact: bool = False,
        of_terms: bool = False,
    ) -> Found:
        """Each query's best `k` rows.

        `of_terms` says that the queries are rows of the pool, which sets the depth in format 1.
        """
        queries = np.ascontiguousarray(queries, np.float32)

        def search(part: Part) -> Found:
            count, segment = min(k, part.count), part.segment
            if exact or k >= part.count or not (depths := _depths(part)):
                return self._exact(queries, count, part, order)
            if not (plans := self._plans.get(segment.file)):
                depth = depths.terms if of_terms else depths.analogies
                plans = {"score": Plan(lists=depth.lists, candidates=depth.candidates)}
            plan = plans.get(order) or plans["score"]
            found = [
                self._approximate(queries[block], count, part, order, plan)
                for block in blocks(len(queries), _QUERIES_AT_ONCE)
            ]
            return stacked(found)

        return merged(list(map(search, pool.parts)), k)

    def scan(
        self, score: Callable[[Floats, Floats], Floats], queries: int, k: int, pool: Pool
    ) -> Found:
        """The best `k` rows by any measure.

        `score` takes some stored vectors and their lengths, and gives one line for each query.
        """

        def scan_part(part: Part) -> Found:
            barred, first = ~part.mask(), part.local.start

            def scores(block: slice) -> Floats:
                vectors = part.layer.matrix.read(slice(first + block.start, first + block.stop))
                lines = score(vectors, part.layer.rows["length"][part.local][block])
                lines[:, barred[block]] = -np.inf
                return lines

            found = scan(scores, queries, min(k, part.count), len(part.span))
            return Found(found.scores, found.rows + part.span.start)

        return merged(list(map(scan_part, pool.parts)), k)

    def above(self, query: Floats, bar: float, pool: Pool) -> Found:
        """All rows that score over `bar`, in no order."""
        found = [Found(np.empty(0, np.float32), np.empty(0, np.int64))]
        for part in pool.parts:
            scores = self._scores(query, part, "score")
            places = np.flatnonzero(scores > bar)
            found.append(Found(scores[places], part.rows_at(places)))
        return Found(*map(np.concatenate, zip(*found, strict=True)))

    def _scores(self, query: Floats, part: Part, order: Order) -> Floats:
        """Of a part's rows, in their order."""
        rows = part.local if part.is_dense else part.rows() - part.layer.start
        scores = part.layer.matrix.products(rows, query)
        if order == "similarity":
            scores /= part.layer.rows["length"][rows]
        return scores[part.mask()] if len(scores) > part.count else scores

    def _exact(self, queries: Floats, k: int, part: Part, order: Order) -> Found:
        if len(queries) >= _QUERIES_WORTH_A_PRODUCT and part.is_dense:

            def score(vectors: Floats, lengths: Floats) -> Floats:
                return queries @ (vectors.T / lengths if order == "similarity" else vectors.T)

            return self.scan(score, len(queries), k, Pool([part]))
        lines = [best(self._scores(query, part, order)[None], None, k) for query in queries]
        scores, places = map(np.concatenate, zip(*lines, strict=True))
        return Found(scores, part.rows_at(places))

    def _approximate(self, queries: Floats, k: int, part: Part, order: Order, plan: Plan) -> Found:
        compressed = self.compressed[part.segment.file]
        scores, rows = Approximate(compressed, queries, k, part, order).run(plan)
        lost = np.isinf(scores[:, -1])
        scores, rows = scores[:, :k], rows[:, :k] + part.layer.start
        if lost.any():
            scores[lost], rows[lost] = self._exact(queries[lost], k, part, order)
        return Found(scores, rows)


def _depths(part: Part) -> Depths | None:
    """None for a part that is always scanned in full."""
    return part.segment.depths if part.count > _NARROW else None


def _pool(
    layers: Sequence[Layer],
    removed: Rows,
    lang: str,
    fringe: bool = False,
    max_rank: int | None = None,
    pos: PartOfSpeech | None = None,
) -> Pool:
    def allowed(layer: Layer, segment: Segment) -> Mask:
        own = layer.rows[segment.start - layer.start : segment.stop - layer.start]
        mask = np.ones(len(own), bool)
        mask[removed[(segment.start <= removed) & (removed < segment.stop)] - segment.start] = False
        if max_rank:
            mask &= own["rank"] <= max_rank
        if pos:
            mask &= own["pos"] & POS_BITS[pos] > 0
        return mask

    parts = (
        Part.of(layer, segment, allowed(layer, segment))
        for layer in layers
        for segment in layer.segments
        if segment.lang == lang and (fringe or not segment.fringe)
    )
    return Pool([part for part in parts if part.count])
