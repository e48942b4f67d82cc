"""How deep an approximate search must go, found by measuring its recall."""

from bisect import bisect_left
from functools import cache
from pathlib import Path

import faiss
import numpy as np

from app.arrays import Floats, Rows, unit
from app.store.index import Found, Index
from app.store.manifest import Depth, Segment
from builders.progress import step

# The promise is 0.99. The margin is for the error of a sample of this size.
RECALL = 0.994
_QUERIES = 800
_FREQUENT = 50_000
_TIE = 0.001


def measure_depth(folder: Path, segment: Segment) -> Depth | None:
    """The least depth that reaches RECALL for terms and analogies, or None if none does."""
    rows, random = range(segment.start, segment.stop), np.random.default_rng(0)
    flat = Index(folder, [segment])

    def draw() -> Rows:
        """Half from the frequent rows, which most queries ask for, and half from all."""
        return rows.start + random.integers([len(rows[:_FREQUENT]), len(rows)] * (_QUERIES // 2))

    a, b, c, term = draw(), draw(), draw(), draw()
    trials = [
        (flat.vectors(term), term[:, None]),
        (unit(flat.vectors(b) - flat.vectors(a) + flat.vectors(c)), np.stack([a, b, c], axis=1)),
    ]

    def top_ten(index: Index) -> list[Floats]:
        return [_ten(index.search(queries, 13, rows), left_out) for queries, left_out in trials]

    @cache
    def measured(setting: tuple[int, int]) -> Depth:
        lists, candidates = setting
        depth = Depth(lists=lists, candidates=candidates, term_recall=0, analogy_recall=0)
        found = top_ten(Index(folder, [segment.model_copy(update={"depth": depth})]))
        depth.term_recall, depth.analogy_recall = (
            round(float(np.mean(ours >= exact[:, -1:] - _TIE)), 4)
            for ours, exact in zip(found, truth, strict=True)
        )
        return depth

    def suffices(setting: tuple[int, int]) -> bool:
        return min(measured(setting).term_recall, measured(setting).analogy_recall) >= RECALL

    with step(f"Measure recall ({segment.lang})"):
        truth = top_ten(flat)
        settings = _ladder(folder, segment)
        least = bisect_left(settings, True, key=suffices)
        return measured(settings[least]) if least < len(settings) else None


def _ladder(folder: Path, segment: Segment) -> list[tuple[int, int]]:
    """Lists to scan and candidates to score, from cheap to dear."""
    index = faiss.read_index(str(folder / segment.file), faiss.IO_FLAG_MMAP_IFC)
    total = faiss.extract_index_ivf(index).nlist
    rows_per_list = (segment.stop - segment.start) / total
    counts = sorted({round(count) for count in np.geomspace(min(4, total), total, 40)})
    # Scoring a candidate costs about as much as scanning 100 codes; give that a tenth of the time.
    steps = [(lists, max(100, round(lists * rows_per_list / 1_000))) for lists in counts]
    return steps + [(total, steps[-1][1] * factor) for factor in (2, 4, 8)]


def _ten(found: Found, left_out: Rows) -> Floats:
    is_query = (found.rows[:, :, None] == left_out[:, None, :]).any(axis=2)
    return -np.sort(np.where(is_query, np.inf, -found.scores))[:, :10]
