"""A layer's vectors: a flat FAISS index, memory-mapped, in half or single precision."""

from functools import cache
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from app.arrays import Floats, Rows

Selection = slice | Rows | list[int]

_LANES = 8
_FEW = 4  # rows, which NumPy decodes in less time than a call of FAISS takes


class Matrix:
    def __init__(self, path: Path) -> None:
        self._index = index = map_index(path)
        self.shape: tuple[int, int] = index.ntotal, index.d
        # The file ends with the rows. FAISS can search only all of them; a view can be sliced.
        shape = index.ntotal, index.code_size
        offset = path.stat().st_size - index.ntotal * index.code_size
        self._codes = np.asarray(np.memmap(path, np.uint8, "r", offset, shape))
        self.row_bytes: int = index.code_size
        self._is_half = index.code_size == 2 * index.d
        self._vectors = self._codes.view(np.float16 if self._is_half else np.float32)

    def read(self, rows: Selection) -> Floats:
        if not isinstance(rows, slice) and len(rows) <= _FEW:
            return self._vectors[rows].astype(np.float32)
        return self._index.sa_decode(self._codes_of(rows))  # type: ignore[no-any-return]

    def products(self, rows: Selection, query: Floats) -> Floats:
        """Of these rows with one query, without decoding them first."""
        pointer = faiss.swig_ptr
        if not (self._is_half or isinstance(rows, slice)) and len(rows):  # in half a copy's time
            rows, products = np.asarray(rows, np.int64), np.empty(len(rows), np.float32)
            self._index.compute_distance_subset(
                1, pointer(query), len(rows), pointer(products), pointer(rows)
            )
            return products
        codes = self._codes_of(rows)
        if not self._is_half:
            products, vectors = np.empty(len(codes), np.float32), pointer(codes.view(np.float32))
            faiss.fvec_inner_products_ny(
                pointer(products), pointer(query), vectors, len(query), len(codes)
            )
            return products
        # With AVX2, a width that is no multiple of eight, such as 300, takes nine times as long.
        even = len(query) // _LANES * _LANES or len(query)
        products = _half_products(codes, query[:even], 0)
        if even < len(query):
            rest = query[-_LANES:].copy()
            rest[: even - len(query)] = 0
            products += _half_products(codes, rest, len(query) - _LANES)
        return products

    def _codes_of(self, rows: Selection) -> Rows:
        return self._codes[rows] if isinstance(rows, slice) else self._codes.take(rows, axis=0)


def _half_products(codes: Rows, query: Floats, start: int) -> Floats:
    """Of the query with as many numbers of each row, from `start` on."""
    pointer, products = faiss.swig_ptr, np.empty(len(codes), np.float32)
    scanner = _halves(len(query)).select_InvertedListScanner(
        faiss.METRIC_INNER_PRODUCT, None, False, None
    )
    scanner.code_size = codes.shape[1]
    scanner.set_query(pointer(query))
    scanner.distances_to_codes(len(codes), pointer(codes.ravel()[2 * start :]), pointer(products))
    # Its binding leaves it unowned, and `thisown` would unbalance a count of SWIG's own.
    type(scanner).__swig_destroy__(scanner)
    return products


@cache
def _halves(width: int) -> Any:
    return faiss.ScalarQuantizer(width, faiss.ScalarQuantizer.QT_fp16)


def map_index(path: Path) -> Any:
    return faiss.read_index(str(path), faiss.IO_FLAG_MMAP_IFC | faiss.IO_FLAG_READ_ONLY)
