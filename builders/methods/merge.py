"""Merging the rows that standardize to one term (Speer and Chin, section 3.1)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy import sparse

from app.arrays import Floats, Mask, Rows


def merge_weights(
    rule: Literal["zipf", "mean", "first"], frequency: Floats, is_new: Mask
) -> Floats:
    return {"zipf": frequency, "mean": np.ones(len(is_new)), "first": is_new}[rule].astype(
        np.float32
    )


class Merger:
    """Weighted sums, one for each term, in the order in which the terms first come."""

    def __init__(self) -> None:
        self._rows: dict[str, int] = {}
        self._sums = np.zeros((0, 0), np.float32)
        self._weights = np.zeros(0)

    def place(self, terms: Sequence[str]) -> tuple[Rows, Mask]:
        """Each term's row, and whether this is its first time."""
        known = self._rows
        before = len(known)
        rows = np.array([known.setdefault(term, len(known)) for term in terms], np.int32)
        return rows, rows > np.maximum.accumulate(np.r_[before - 1, rows])[:-1]

    def add(self, rows: Rows, vectors: Floats, weights: Floats) -> None:
        # Growing in place lets the allocator remap pages, where joining batches would copy them.
        self._sums.resize((len(self._rows), vectors.shape[1]), refcheck=False)
        self._weights.resize(len(self._rows), refcheck=False)
        np.add.at(self._weights, rows, weights)
        touched, which = np.unique(rows, return_inverse=True)
        shape = len(touched), len(rows)
        self._sums[touched] += (
            sparse.csr_array((weights, (which, np.arange(len(rows)))), shape) @ vectors
        )

    def finish(self, *, divide: bool) -> tuple[list[str], Floats]:
        """Hands over the terms and their sums, or their means, and keeps neither."""
        if divide:
            self._sums /= self._weights[:, None].astype(np.float32)
        result = list(self._rows), self._sums
        self._rows, self._sums = {}, np.zeros((0, 0), np.float32)
        return result
