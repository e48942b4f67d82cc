"""The vectors of a build, memory-mapped, and the search over them.

index.faiss holds every vector in full. A large segment adds a compressed index that proposes
candidates, which are then scored in full: approximation can miss a term but never bends a score.
"""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import faiss
import numpy as np

from app.arrays import Floats, Rows, blocks
from app.store.manifest import Depth, Segment

INDEX = "index.faiss"
MISSING = -1  # the row with which FAISS pads a short result

# Below this many rows a full scan costs about what an approximate search does.
_NARROW = 8_000
_QUERIES_AT_ONCE = 256
_QUERIES_WORTH_A_PRODUCT = 8  # from here on, one matrix product beats a pass for each query


class Found(NamedTuple):
    """For each query, the best rows and their scores, best first."""

    scores: Floats
    rows: Rows


class Index:
    def __init__(self, folder: Path, segments: Sequence[Segment]) -> None:
        self._full = _map(folder / INDEX)
        self._segments = [(s, _map(folder / s.file) if s.depth else None) for s in segments]
        self.shape: tuple[int, int] = self._full.ntotal, self._full.d

    def vectors(self, rows: Sequence[int] | Rows) -> Floats:
        vectors: Floats = self._full.reconstruct_batch(rows)
        return vectors

    def is_exact(self, within: range) -> bool:
        return not any(compressed for _, compressed, _ in self._parts(within))

    def search(self, queries: Floats, k: int, within: range, *, exact: bool = False) -> Found:
        """The `k` rows of `within` that have the largest dot product with each query."""
        parts = [
            self._approximate(compressed, queries, k, rows, _deepen(segment, len(rows), k))
            if compressed and not exact
            else self._exact(queries, k, rows)
            for segment, compressed, rows in self._parts(within)
        ]
        if len(parts) == 1:
            return parts[0]
        return best(np.hstack([p.scores for p in parts]), np.hstack([p.rows for p in parts]), k)

    def scan(self, score: Callable[[Floats], Floats], queries: int, k: int, within: range) -> Found:
        """The best `k` rows by any measure. `score` gives one line for each query."""
        heap, lines = faiss.ResultHeap(queries, k, keep_max=True), np.arange(queries)
        for block in blocks(len(within), 1024):
            rows = within[block]
            scores = score(self._full.reconstruct_n(rows.start, len(rows)))
            heap.add_result_subset(lines, scores, np.arange(rows.start, rows.stop))
        heap.finalize()
        return Found(heap.D, heap.I)

    def _approximate(
        self, compressed: Any, queries: Floats, k: int, within: range, depth: Depth
    ) -> Found:
        selector = faiss.IDSelectorRange(within.start, within.stop)
        narrowed = len(within) < compressed.ntotal
        options = faiss.SearchParametersIVF(nprobe=depth.lists, sel=selector if narrowed else None)
        found = Found(
            np.empty((len(queries), k), np.float32), np.empty((len(queries), k), np.int64)
        )
        for block in blocks(len(queries), _QUERIES_AT_ONCE):
            _, rows = compressed.search(queries[block], max(depth.candidates, k), params=options)
            # A flipped bit that the background check has yet to find must not read past the map.
            rows[(rows < within.start) | (rows >= within.stop)] = MISSING
            found.scores[block], found.rows[block] = best(
                self._rescore(queries[block], rows), rows, k
            )
        if (short := found.rows[:, -1] == MISSING).any():
            found.scores[short], found.rows[short] = self._exact(queries[short], k, within)
        return found

    def _rescore(self, queries: Floats, rows: Rows) -> Floats:
        queries = np.ascontiguousarray(queries, np.float32)
        scores = np.empty(rows.shape, np.float32)
        pointer = faiss.swig_ptr
        self._full.compute_distance_subset(
            len(rows), pointer(queries), rows.shape[1], pointer(scores), pointer(rows)
        )
        scores[rows == MISSING] = -np.inf
        return scores

    def _exact(self, queries: Floats, k: int, within: range) -> Found:
        if len(queries) >= _QUERIES_WORTH_A_PRODUCT:
            return self.scan(lambda vectors: queries @ vectors.T, len(queries), k, within)
        selector = faiss.IDSelectorRange(within.start, within.stop)
        return Found(*self._full.search(queries, k, params=faiss.SearchParameters(sel=selector)))

    def _parts(self, within: range) -> list[tuple[Segment, Any, range]]:
        """Each segment that `within` touches, its compressed index if that helps, and the rows."""
        parts = []
        for segment, compressed in self._segments:
            if rows := range(max(within.start, segment.start), min(within.stop, segment.stop)):
                narrow = len(rows) < max(_NARROW, (segment.stop - segment.start) / 40)
                parts.append((segment, None if narrow else compressed, rows))
        return parts


def best(scores: Floats, rows: Rows, k: int) -> Found:
    """Sort each line's candidates, and keep `k`."""
    order = np.arange(len(scores))[:, None], (-scores).argsort(kind="stable")[:, :k]
    return Found(scores[order], rows[order])


def _deepen(segment: Segment, rows: int, k: int) -> Depth:
    """Depth is measured for ten results from a whole segment. More, or from fewer, lie wider."""
    assert segment.depth
    more = max(k / 13, 1)  # ten, and the three terms that an analogy leaves out
    fewer = (segment.stop - segment.start) / rows
    return segment.depth.model_copy(
        update={
            "lists": math.ceil(segment.depth.lists * more**0.2 * fewer**0.5),
            "candidates": math.ceil(segment.depth.candidates * more**0.8),
        }
    )


def _map(path: Path) -> Any:
    return faiss.read_index(str(path), faiss.IO_FLAG_MMAP_IFC | faiss.IO_FLAG_READ_ONLY)
