"""A segment's compressed index: inverted lists of 4-bit codes, which propose candidates."""

from functools import cached_property
from pathlib import Path
from typing import Any, get_args

import faiss
import numpy as np

from app.arrays import Floats, Rows
from app.store.manifest import Order
from app.store.matrix import map_index
from app.store.pool import Part
from app.store.rows import read_records

MISSING = -1  # the row with which FAISS pads a short result, and the list that it skips


class Compressed:
    def __init__(self, path: Path) -> None:
        self._index = map_index(path)
        self._inverted = faiss.downcast_index(self._index.index)
        self.lists: int = self._inverted.nlist
        self.bytes_in_list: float = 2 * self._index.ntotal * self._inverted.code_size / self.lists
        self.routers_path = path.with_suffix(".npy")
        # For each order, an affine map from a query to how unlikely each list is to answer it.
        self.routers: dict[Order, Floats] = {}
        if self.routers_path.exists():
            stored = read_records(self.routers_path, np.dtype(np.float32))
            self.routers = dict(zip(get_args(Order), stored, strict=False))

    @cached_property
    def rotation(self) -> Floats:
        return rotation_of(self._index)

    @cached_property
    def centroids(self) -> Floats:
        """One column for each list, turned back to where the vectors are."""
        return self.rotation @ self._inverted.quantizer.reconstruct_n().T  # type: ignore[no-any-return]

    def doubts(self, queries: Floats, order: Order) -> Floats:
        """For each query and list, how unlikely it is to be worth a scan."""
        if (router := self.routers.get(order, self.routers.get("score"))) is None:  # format 1
            return -queries @ self.centroids
        return queries @ router[:-1] + router[-1]  # type: ignore[no-any-return]

    def members(self, number: int) -> Rows:
        """The rows of a list, counted from the layer's first."""
        lists = self._inverted.invlists
        size = lists.list_size(number)
        rows: Rows = faiss.rev_swig_ptr(lists.get_ids(number), size) if size else np.empty(0, int)
        return rows.compress(rows != MISSING)

    def propose(self, rotated: Floats, lists: Rows, count: int, part: Part) -> Rows:
        """The best rows of these lists by their codes, counted from the layer's first.

        Each row is in two lists, and may come twice.
        """
        lists, pointer = np.ascontiguousarray(lists), faiss.swig_ptr
        rows = np.empty((len(lists), count), np.int64)
        scores, offsets = np.empty(rows.shape, np.float32), np.zeros(lists.shape, np.float32)
        self._inverted.search_preassigned_c(
            len(lists),
            pointer(rotated),
            count,
            *map(pointer, (lists, offsets, scores, rows)),
            False,
            part.search_options(lists.shape[1]),
        )
        return rows


def rotation_of(index: Any) -> Floats:
    """The matrix that takes vectors to where the index's codes and centroids are."""
    rotation = faiss.downcast_VectorTransform(index.chain.at(0))
    return faiss.vector_to_array(rotation.A).reshape(rotation.d_out, -1).T  # type: ignore[no-any-return]
