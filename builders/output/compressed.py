"""The compressed index of a large segment: inverted lists of 4-bit codes, scanned with SIMD."""

import math
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from app.arrays import Floats, Rows, blocks
from app.store.compressed import MISSING, rotation_of
from app.store.layer import Layer
from app.store.manifest import Segment
from app.store.matrix import Matrix
from builders.core.parallel import map_blocks
from builders.core.progress import step

_POINTS_PER_LIST = 128
_MOST_LISTS = 2_048  # placing a row costs one comparison for each list
_FREQUENT = 100_000
_ORTHOGONALITY = 3
_STRETCHES = 2
_REACH = 0.8  # the share of its length that the codes can give even to the longest vector


def write_compressed(path: Path, layer: Layer, segment: Segment) -> None:
    first, count = segment.start - layer.start, len(segment.rows)
    with step(f"Index {count:,} terms ({segment.lang})", count) as advance:
        index = _trained(layer.matrix, first, count)
        inverted = faiss.downcast_index(index.index)
        rotation, centroids = rotation_of(index), inverted.quantizer.reconstruct_n()
        between = centroids @ centroids.T
        codes = np.empty((count, inverted.pq.code_size), np.uint8)
        lists = np.empty((count, 2), np.int16)

        def place(block: slice) -> None:
            rows = slice(first + block.start, first + block.stop)
            lengths = layer.rows["length"][rows, None]
            vectors = layer.matrix.read(rows) / lengths @ rotation
            lists[block] = _two_lists(vectors @ centroids.T, between)
            codes[block] = _codes(inverted.pq, vectors, lengths)

        map_blocks(place, count, 512, advance)
        filled = _fill_lists(inverted, codes, lists, first)
        inverted.replace_invlists(filled, False)
        index.ntotal = inverted.ntotal = count
        with path.open("wb") as file:
            faiss.write_index(index, faiss.PyCallbackIOWriter(file.write))


def _trained(matrix: Matrix, first: int, count: int) -> Any:
    lists = min(math.isqrt(4 * count), _MOST_LISTS, count // _POINTS_PER_LIST)
    # A rotation spreads the variance evenly over the codes, and pads them to whole bytes.
    dimensions_per_code = 2 if matrix.shape[1] >= 96 else 1
    codes = 2 * math.ceil(matrix.shape[1] / dimensions_per_code / 2)
    recipe = f"RR{codes * dimensions_per_code},IVF{lists},PQ{codes}x4fs"
    index = faiss.index_factory(matrix.shape[1], recipe, faiss.METRIC_INNER_PRODUCT)
    inverted = faiss.downcast_index(index.index)
    inverted.cp.niter, inverted.cp.spherical, inverted.pq.cp.niter = 6, True, 10
    # Frequent terms are most queries' answers, so they get more than their share of the lists.
    shares = 1 / (np.arange(count) + _FREQUENT)
    random = np.random.default_rng(0)
    sample = random.choice(count, lists * _POINTS_PER_LIST, replace=False, p=shares / shares.sum())
    index.train(matrix.read(first + sample))
    return index


def _codes(quantizer: Any, vectors: Floats, lengths: Floats) -> Rows:
    """Of unit vectors at these lengths. Coding shrinks a vector, and a long one the most.

    An error along a vector shifts its score just for the queries that it is an answer to, so each
    is stretched by as much as its code falls short.
    """
    stretched = vectors * lengths
    for _ in range(_STRETCHES):
        reached = np.vecdot(quantizer.decode(quantizer.compute_codes(stretched)), vectors)[:, None]
        stretched *= (_REACH * lengths / np.maximum(reached, 0.1 * lengths)).clip(0.5, 2)
    return quantizer.compute_codes(stretched)  # type: ignore[no-any-return]


def _two_lists(cosines: Floats, between: Floats) -> Rows:
    """Each vector's nearest centroid, and a second whose error is at right angles to the first's.

    A query that misses the first list then tends to find the second, which halves the scan. This
    is SOAR (Sun et al., 2023).
    """
    lines, first = np.arange(len(cosines)), cosines.argmax(axis=1)
    nearest = cosines[lines, first, None]
    error = np.maximum(1 - nearest**2, 1e-6)  # squared, of the vector's part off its centroid
    overlap = between[first] * nearest - cosines + error  # that part, dotted with each other error
    loss = np.square(overlap, out=overlap)
    loss *= _ORTHOGONALITY / 2 / error
    loss -= cosines
    loss[lines, first] = np.inf
    return np.stack([first, loss.argmin(axis=1)], axis=1)


def _fill_lists(inverted: Any, codes: Rows, lists: Rows, first_row: int) -> Any:
    """Packed codes in plain lists, which FAISS maps where it would copy its own blocked ones.

    The scan reads whole blocks of codes, so each list is filled up with missing rows.
    """
    filled = faiss.ArrayInvertedLists(inverted.nlist, inverted.code_size)
    packer, pointer = inverted.get_CodePacker(), faiss.swig_ptr
    members = np.argsort(lists, axis=None, kind="stable") // lists.shape[1]
    sizes = np.bincount(lists.ravel(), minlength=inverted.nlist)
    for number, own in enumerate(np.split(members, np.cumsum(sizes)[:-1])):
        padding = 0, -len(own) % packer.nvec
        rows = np.pad(own + first_row, padding, constant_values=MISSING)
        plain = codes[np.pad(own, padding)]
        packed = np.zeros_like(plain)
        for block in blocks(len(rows), packer.nvec):
            packer.pack_all(pointer(plain[block]), pointer(packed[block]))
        filled.add_entries(number, len(rows), pointer(rows), pointer(packed))
    return filled
