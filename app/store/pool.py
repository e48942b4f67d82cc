"""The rows that a search may return, segment by segment."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import faiss
import numpy as np
from numpy.typing import NDArray

from app.arrays import Mask, Rows
from app.store.layer import Layer
from app.store.manifest import Segment

GATHERING = 3  # a scattered row takes as long to read as this many in turn


@dataclass
class Part:
    """The allowed rows of one segment."""

    layer: Layer
    segment: Segment
    span: range  # from the first of them to the last
    count: int
    # A bit for each row of the layer, up to the last of them, as FAISS reads it.
    bitmap: NDArray[np.uint8]

    @classmethod
    def of(cls, layer: Layer, segment: Segment, allowed: Mask) -> Self:
        first, count = int(allowed.argmax()), int(allowed.sum())
        span = range(segment.start + first, segment.stop - int(allowed[::-1].argmax()))
        bits = np.concatenate([np.zeros(segment.start - layer.start, bool), allowed])
        return cls(layer, segment, span, count, np.packbits(bits, bitorder="little"))

    def since(self, row: int) -> "Part":
        allowed, rows = np.zeros(len(self.segment.rows), bool), self.rows()
        allowed[rows[rows >= row] - self.segment.start] = True
        return Part.of(self.layer, self.segment, allowed)

    @cached_property
    def local(self) -> slice:
        """The span, counted from the layer's first row."""
        return slice(self.span.start - self.layer.start, self.span.stop - self.layer.start)

    @property
    def is_dense(self) -> bool:
        """Whether reading all of the span beats gathering the rows."""
        return GATHERING * self.count > len(self.span)

    @cached_property
    def cost(self) -> int:
        """Of a full scan, in rows that are read in turn."""
        return min(len(self.span), GATHERING * self.count)

    def search_options(self, lists: int) -> Any:
        options = faiss.SearchParametersIVF()
        options.nprobe, options.sel = lists, self._selector
        return options

    @cached_property
    def _selector(self) -> Any:
        """It also keeps out the missing rows that fill up each list's last block, and any row past
        the layer's end, should a flipped bit have made one.
        """
        return faiss.IDSelectorBitmap(len(self.bitmap), faiss.swig_ptr(self.bitmap))

    def mask(self) -> Mask:
        """Over the span."""
        return np.unpackbits(self.bitmap, bitorder="little")[self.local].view(bool)

    def rows(self) -> Rows:
        return self._few if not self.is_dense else self.span.start + np.flatnonzero(self.mask())

    def rows_at(self, places: Rows) -> Rows:
        return places + self.span.start if self.count == len(self.span) else self.rows()[places]

    @cached_property
    def _few(self) -> Rows:
        return (self.span.start + np.flatnonzero(self.mask())).astype(np.int32)

    def holds(self, rows: Rows) -> Mask:
        within = (self.span.start <= rows) & (rows < self.span.stop)
        local = np.where(within, rows - self.layer.start, 0)
        is_set: Mask = self.bitmap[local >> 3] >> (local & 7) & 1 == 1
        return within & is_set


class Pool(NamedTuple):
    parts: list[Part]

    @property
    def size(self) -> int:
        return sum(part.count for part in self.parts)

    def holds(self, rows: Rows) -> Mask:
        held = np.zeros(len(rows), bool)
        for part in self.parts:
            held |= part.holds(rows)
        return held
