"""Keeping the best few of many scores."""

from collections.abc import Callable
from typing import NamedTuple

import faiss
import numpy as np

from app.arrays import Floats, Rows, blocks


class Found(NamedTuple):
    """For each query, the best rows and their scores, best first."""

    scores: Floats
    rows: Rows


def best(scores: Floats, rows: Rows, k: int) -> Found:
    """Sort each line's candidates, and keep `k`."""
    order = np.arange(len(scores))[:, None], (-scores).argsort()[:, :k]
    return Found(scores[order], rows[order])


def scan(score: Callable[[range], Floats], queries: int, k: int, within: range) -> Found:
    """The best `k` of all rows. `score` takes some rows, and gives one line for each query."""
    heap, lines = faiss.ResultHeap(queries, k, keep_max=True), np.arange(queries)
    for block in blocks(len(within), 1024):
        rows = within[block]
        heap.add_result_subset(lines, score(rows), np.arange(rows.start, rows.stop))
    heap.finalize()
    return Found(heap.D, heap.I)
