"""Pushing antonyms apart. They share their contexts, so text alone puts them side by side."""

import numpy as np

from app.arrays import Floats, blocks
from builders.arrays import single
from builders.methods.association import Links, shares
from builders.methods.retrofit import shift

_MARGIN = 0.1  # antonyms with a lower cosine are far enough apart


def push_apart(matrix: Floats, antonyms: Links, strength: float) -> None:
    """From each term, subtract its antonyms in proportion to how close they lie."""
    opposed = shares(antonyms, damping=1).tocoo()
    for block in blocks(opposed.nnz):
        cosines = np.vecdot(single(matrix[opposed.row[block]]), single(matrix[opposed.col[block]]))
        opposed.data[block] *= -strength * np.maximum(cosines - _MARGIN, 0)
    shift(matrix, opposed.tocsr(), np.unique(opposed.row))
