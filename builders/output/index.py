"""Writing the FAISS files: every vector in full, and a compressed index for each large segment."""

import math
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from app.arrays import Floats, Rows, blocks, unit
from app.store.index import INDEX, MISSING
from app.store.manifest import Segment
from builders.arrays import single
from builders.progress import step

_POINTS_PER_LIST = 40
_MOST_LISTS = 2_048  # placing a row costs one comparison for each list


def write_vectors(folder: Path, matrix: Floats, order: Rows) -> None:
    """Write a flat index block by block; FAISS itself would first copy the whole matrix."""
    empty = faiss.IndexFlatIP(matrix.shape[1])
    empty.ntotal = len(order)
    with (folder / INDEX).open("wb") as file, step("Write the vectors", len(order)) as advance:
        # The file ends with a count of floats and then the floats, of which `empty` has none.
        file.write(faiss.serialize_index(empty)[:-8])
        file.write((len(order) * matrix.shape[1]).to_bytes(8, "little"))
        for block in blocks(len(order)):
            file.write(unit(single(matrix[order[block]])).data)
            advance(block.stop - block.start)


def write_compressed(folder: Path, segment: Segment, matrix: Floats, order: Rows) -> None:
    """Inverted lists of 4-bit codes, one for each two dimensions, scanned with SIMD shuffles."""
    rows = np.arange(segment.start, segment.stop)
    lists = min(2 * math.isqrt(len(rows)), _MOST_LISTS, len(rows) // _POINTS_PER_LIST)
    # A rotation spreads the variance evenly over the codes, and pads to whole bytes.
    width = math.ceil(matrix.shape[1] / 4) * 4
    recipe = f"RR{width},IVF{lists},PQ{width // 2}x4fs"
    index = faiss.index_factory(matrix.shape[1], recipe, faiss.METRIC_INNER_PRODUCT)
    inverted = faiss.downcast_index(index.index)
    inverted.cp.niter, inverted.cp.spherical, inverted.pq.cp.niter = 6, True, 10
    sample = np.random.default_rng(0).choice(rows, lists * _POINTS_PER_LIST, replace=False)
    with step(f"Index {len(rows):,} terms ({segment.lang})", len(rows)) as advance:
        index.train(unit(single(matrix[order[sample]])))
        for block in blocks(len(rows), 32_768):
            index.add_with_ids(unit(single(matrix[order[rows[block]]])), rows[block])
            advance(block.stop - block.start)
        mappable = _mappable(inverted.invlists)
        inverted.replace_invlists(mappable, False)
        (folder / segment.file).write_bytes(faiss.serialize_index(index).data)


def _mappable(blocked: Any) -> Any:
    """The same packed codes as plain lists, which FAISS maps where it would copy blocked ones.

    The scan reads whole blocks of 32 codes, so each list is filled up with missing rows.
    """
    code_size = faiss.downcast_InvertedLists(blocked).block_size // 32
    plain = faiss.ArrayInvertedLists(blocked.nlist, code_size)
    for number in range(blocked.nlist):
        if size := blocked.list_size(number):
            rows = faiss.rev_swig_ptr(blocked.get_ids(number), size)
            rows = np.pad(rows, (0, -size % 32), constant_values=MISSING)
            plain.add_entries(number, len(rows), faiss.swig_ptr(rows), blocked.get_codes(number))
    return plain
