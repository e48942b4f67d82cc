"""Keeping the best few of many scores."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import faiss
import numpy as np

from app.arrays import Floats, Rows, blocks

_SORTED_WHOLE = 512  # scores; among more, it pays to pick the best before sorting


class Found(NamedTuple):
    """For each query, the best rows and their scores, best first."""

    scores: Floats
    rows: Rows


def best(scores: Floats, rows: Rows | None, k: int) -> Found:
    """The best `k` of each line's candidates. Without `rows`, each is known by its place."""
    lines = np.arange(len(scores))[:, None]
    if scores.shape[1] <= _SORTED_WHOLE:
        order = lines, (-scores).argsort()[:, :k]
    else:
        top = scores.argpartition(-min(k, scores.shape[1]))[:, -k:]
        order = lines, top[lines, (-scores[lines, top]).argsort()]
    return Found(scores[order], order[1] if rows is None else rows[order])


def stacked(runs: Sequence[Found]) -> Found:
    """The results of several runs of queries, one below the other."""
    if len(runs) == 1:
        return runs[0]
    return Found(*map(np.vstack, zip(*runs, strict=True)))


def merged(parts: Sequence[Found], k: int) -> Found:
    if len(parts) == 1:
        return parts[0]
    return best(np.hstack([p.scores for p in parts]), np.hstack([p.rows for p in parts]), k)


def scan(score: Callable[[slice], Floats], queries: int, k: int, rows: int) -> Found:
    """The best `k` of all rows. `score` takes a block of them, and gives a line for each query."""
    heap, lines = faiss.ResultHeap(queries, k, keep_max=True), np.arange(queries)
    for block in blocks(rows, 1024):
        heap.add_result_subset(lines, score(block), np.arange(block.start, block.stop))
    heap.finalize()
    return Found(heap.D, heap.I)
