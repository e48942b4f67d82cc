"""How deep an approximate search must go, found by measuring its recall."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import faiss
import numpy as np

from app.arrays import Floats, Rows, unit
from app.store.index import Index
from app.store.manifest import Depth, Depths, Segment
from builders.parallel import map_blocks
from builders.progress import step

# The promise is 0.99. The margin is for the error of a sample of this size.
RECALL = 0.993
_QUERIES = 1_000
_FREQUENT_QUERIES = 200
_FREQUENT = 50_000
_TIE = 0.001


def measure_depths(folder: Path, segment: Segment) -> Depths | None:
    """The least depths that reach RECALL for terms and for analogies, or None if none does."""
    rows, random = range(segment.start, segment.stop), np.random.default_rng(0)
    among = np.where(np.arange(_QUERIES) < _FREQUENT_QUERIES, len(rows[:_FREQUENT]), len(rows))
    term, a, b, c = rows.start + random.integers(among, size=(4, _QUERIES))
    vectors = Index(folder, [segment]).vectors(np.concatenate([term, a, b, c]))
    of_term, of_a, of_b, of_c = np.split(vectors, 4)
    with step(f"Measure recall ({segment.lang})"):
        terms = _least_depth(folder, segment, of_term, [term])
        analogies = _least_depth(folder, segment, unit(of_b - of_a + of_c), [a, b, c])
    return Depths(terms=terms, analogies=analogies) if terms and analogies else None


def _least_depth(
    folder: Path, segment: Segment, queries: Floats, left_out: Sequence[Rows]
) -> Depth | None:
    def top_ten(depth: Depth | None) -> Floats:
        depths = depth and Depths(terms=depth, analogies=depth)
        index = Index(folder, [segment.model_copy(update={"depths": depths})])

        def search(block: slice) -> Floats:
            scores, rows = index.search(queries[block], 13, range(segment.start, segment.stop))
            is_query = np.any([rows == own[block, None] for own in left_out], axis=0)
            return -np.sort(np.where(is_query, np.inf, -scores))[:, :10]

        return np.vstack(map_blocks(search, len(queries), _QUERIES // 2))

    tenth_best = top_ten(None)[:, -1:]

    @cache
    def measured(setting: tuple[int, int]) -> Depth:
        depth = Depth(lists=setting[0], candidates=setting[1], recall=0)
        # Frequent terms and random ones must each reach it: a mean would hide the harder kind.
        kinds = np.split(top_ten(depth) >= tenth_best - _TIE, [_FREQUENT_QUERIES])
        depth.recall = round(min(float(right.mean()) for right in kinds), 4)
        return depth

    settings = _ladder(folder, segment)
    least = bisect_left(settings, True, key=lambda setting: measured(setting).recall >= RECALL)
    return measured(settings[least]) if least < len(settings) else None


def _ladder(folder: Path, segment: Segment) -> list[tuple[int, int]]:
    """Lists to scan and candidates to score, from cheap to dear."""
    index = faiss.read_index(str(folder / segment.file), faiss.IO_FLAG_MMAP_IFC)
    total = faiss.extract_index_ivf(index).nlist
    counts = sorted({round(count) for count in np.geomspace(4, total * 0.6, 60)})
    # A candidate costs about as much as 50 codes, and candidates get a quarter of the time.
    codes_per_list = 2 * (segment.stop - segment.start) / total
    steps = [(lists, max(200, min(round(lists * codes_per_list / 200), 2_000))) for lists in counts]
    return steps + [(counts[-1], steps[-1][1] * factor) for factor in (2, 4, 8)]
