"""A search through a compressed index: a glance at the likeliest lists, then as many as it takes.

The index only proposes candidates, which are then scored in full. So approximation can miss a term,
but never bends a score.
"""

import math

import numpy as np

from app.arrays import Floats, Rows
from app.store.compressed import MISSING, Compressed
from app.store.manifest import Order, Plan
from app.store.pool import GATHERING, Part
from app.store.ranking import Found, best

MEASURED_K = 13  # ten, and the three terms that an analogy leaves out
_MOST_TOGETHER = 2_000  # candidates. FAISS finds as many for each query of a batch
_LEAST_SCORE = 0.01
_ENDLESS = 20  # a logarithm, past any count of lists or rows


class Approximate:
    """One search of some queries. Its rows are counted from the layer's first."""

    def __init__(
        self, compressed: Compressed, queries: Floats, k: int, part: Part, order: Order
    ) -> None:
        self._compressed, self._part, self._order = compressed, part, order
        self._queries, self._k = queries, max(k, MEASURED_K)
        self._doubts = compressed.doubts(queries, order)
        self.lists = self._doubts.argsort()  # for each query, the likeliest first
        self.rotated = queries @ compressed.rotation

    def run(self, plan: Plan) -> Found:
        """A query that is better left to a full scan gets minus infinity as its last score."""
        compressed, part, extra = self._compressed, self._part, self._k - MEASURED_K
        # A longer list or a filter thins out the answers, so the best lie further off.
        thinner = self._k / MEASURED_K * len(part.segment.rows) / part.count
        seen = min(math.ceil(plan.lists * thinner**0.6), compressed.lists)
        if not self._pays(seen, plan.candidates + 4 * extra):
            shape = len(self._queries), self._k
            return Found(np.full(shape, -np.inf, np.float32), np.full(shape, MISSING))
        found = self.glance(seen, plan.candidates + 4 * extra)
        if not plan.weights:
            return found

        needs = np.exp(np.minimum(self.signs(found) @ plan.weights, _ENDLESS)) * thinner**0.25
        together: list[int] = []
        for line, (lists, candidates) in enumerate(needs.tolist()):
            if lists <= seen and candidates <= plan.candidates:
                continue
            if 3 * lists > compressed.lists:  # so vague a query is rare, and hard to judge
                lists, candidates = min(2 * lists, compressed.lists), 2 * candidates
            lists, candidates = max(lists, seen), max(candidates, plan.candidates) + 6 * extra
            needs[line] = lists, candidates
            if not self._pays(lists, candidates):
                found.scores[line, -1] = -np.inf
            elif candidates > _MOST_TOGETHER:
                self._deepen(found, [line], needs)
            else:
                together.append(line)
        if together:
            self._deepen(found, together, needs)
        return found

    def glance(self, lists: int, candidates: int) -> Found:
        rows = self._compressed.propose(self.rotated, self.lists[:, :lists], candidates, self._part)
        return self._rescored(self._queries, rows)

    def signs(self, glanced: Found) -> Floats:
        """What tells how far each query's best rows may have strayed.

        They are close by if the hits so far score well and the first lists stand out.
        """
        places = (0, self.lists.shape[1] // 64, self.lists.shape[1] // 4)
        lines = []
        for scores, doubts, lists in zip(glanced.scores, self._doubts, self.lists, strict=True):
            last = max(scores.item(-1), _LEAST_SCORE)
            early = max(scores.item(self._k // 4), last)
            standing = [doubts.item(lists.item(place)) for place in places]
            lines.append([1, last, math.log(last), early, *standing])
        return np.array(lines)

    def _pays(self, lists: float, candidates: float) -> bool:
        """Whether a search this deep is cheaper than a full scan."""
        in_rows = lists * self._compressed.bytes_in_list / self._part.layer.matrix.row_bytes
        return in_rows + GATHERING * candidates < self._part.cost

    def _deepen(self, found: Found, lines: list[int], needs: Floats) -> None:
        at = slice(None) if len(lines) == len(needs) else lines
        deepest, most = map(math.ceil, needs[at].max(axis=0).tolist())
        lists = _cut(self.lists[at, :deepest], needs[at, :1])
        rows = self._compressed.propose(self.rotated[at], lists, most, self._part)
        found.scores[at], found.rows[at] = self._rescored(
            self._queries[at], _cut(rows, needs[at, 1:])
        )

    def _rescored(self, queries: Floats, rows: Rows) -> Found:
        """The best of each query's candidates, by their full vectors."""
        layer = self._part.layer
        rows.sort()
        rows[:, 1:][rows[:, 1:] == rows[:, :-1]] = MISSING
        scores = np.full(rows.shape, -np.inf, np.float32)
        for query, line, own in zip(queries, scores, rows, strict=True):
            is_row = own != MISSING
            line[is_row] = layer.matrix.products(own[is_row], query)
        if self._order == "similarity":
            scores /= layer.rows["length"][rows]
        return best(scores, rows, self._k)


def _cut(lines: Rows, lengths: Floats) -> Rows:
    """Each line to its own length, so that a query gets in a batch what it would get alone."""
    if len(lines) == 1:
        return lines
    return np.where(np.arange(lines.shape[1]) < lengths, lines, MISSING)
