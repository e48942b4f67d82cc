"""The vectors of a build, memory-mapped, and the search over them.

index.faiss holds every vector in full. A large segment adds a compressed index that proposes
candidates, which are then scored in full: approximation can miss a term but never bends a score.
"""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from app.arrays import Floats, Rows, blocks
from app.store.manifest import Depth, Segment
from app.store.ranking import Found, best, scan

INDEX = "index.faiss"
MISSING = -1  # the row with which FAISS pads a short result

# Below this many rows a full scan costs about what an approximate search does.
_NARROW = 8_000
_MEASURED_K = 13  # ten, and the three terms that an analogy leaves out
_QUERIES_AT_ONCE = 512
_QUERIES_WORTH_A_PRODUCT = 8  # from here on, one matrix product beats a pass for each query


class Index:
    def __init__(self, folder: Path, segments: Sequence[Segment]) -> None:
        self._full = _map(folder / INDEX)
        self._segments = [(s, _map(folder / s.file) if s.depths else None) for s in segments]
        self.shape: tuple[int, int] = self._full.ntotal, self._full.d

    def vectors(self, rows: Sequence[int] | Rows) -> Floats:
        vectors: Floats = self._full.reconstruct_batch(rows)
        return vectors

    def is_exact(self, within: range) -> bool:
        return not any(compressed for _, compressed, _ in self._parts(within))

    def search(
        self, queries: Floats, k: int, within: range, *, exact: bool = False, of_terms: bool = False
    ) -> Found:
        """The `k` rows of `within` that have the largest dot product with each query."""
        parts = [
            self._approximate(
                compressed, queries, k, rows, _deepen(segment, compressed, len(rows), k, of_terms)
            )
            if compressed and not exact
            else self._exact(queries, k, rows)
            for segment, compressed, rows in self._parts(within)
        ]
        if len(parts) == 1:
            return parts[0]
        return best(np.hstack([p.scores for p in parts]), np.hstack([p.rows for p in parts]), k)

    def scan(self, score: Callable[[Floats], Floats], queries: int, k: int, within: range) -> Found:
        """The best `k` rows by any measure. `score` gives one line for each query."""
        read = self._full.reconstruct_n
        return scan(lambda rows: score(read(rows.start, len(rows))), queries, k, within)

    def _approximate(
        self, compressed: Any, queries: Floats, k: int, within: range, depth: Depth
    ) -> Found:
        selector = faiss.IDSelectorRange(within.start, within.stop)
        # The selector also keeps out the missing rows that fill up each list's last block.
        options = faiss.SearchParametersIVF(nprobe=depth.lists, sel=selector)
        found = Found(
            np.empty((len(queries), k), np.float32), np.empty((len(queries), k), np.int64)
        )
        for block in blocks(len(queries), _QUERIES_AT_ONCE):
            _, rows = compressed.search(queries[block], depth.candidates, params=options)
            rows.sort()
            rows[:, 1:][rows[:, 1:] == rows[:, :-1]] = MISSING  # each row is in two lists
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


def _deepen(segment: Segment, compressed: Any, rows: int, k: int, of_terms: bool) -> Depth:
    """Depth was measured for ten results from a whole segment. More, or from fewer, lie wider."""
    assert segment.depths
    measured = segment.depths.terms if of_terms else segment.depths.analogies
    extra, fewer = max(k - _MEASURED_K, 0), (segment.stop - segment.start) / rows
    more = 1 + extra / _MEASURED_K
    lists = measured.lists * more**0.2 * fewer**0.5
    if extra:  # however tight the clusters, scan ten rows for each further result
        lists += faiss.extract_index_ivf(compressed).nlist * 10 * extra / rows
    candidates = measured.candidates * more**0.5 + 4 * extra
    return Depth(lists=math.ceil(lists), candidates=math.ceil(candidates), recall=measured.recall)


def _map(path: Path) -> Any:
    return faiss.read_index(str(path), faiss.IO_FLAG_MMAP_IFC | faiss.IO_FLAG_READ_ONLY)
