"""Normalizing columns, then rows (Speer and Chin, section 3.2; Coates and Bollegala, 3.1)."""

from typing import Literal

import numpy as np

from app.arrays import Floats, blocks, unit
from builders.core.arrays import compact
from builders.core.parallel import map_blocks


def column_norms(matrix: Floats, norm: Literal["none", "l1", "l2"]) -> Floats:
    if norm == "none":
        return np.ones(matrix.shape[1])
    power = 1 if norm == "l1" else 2
    totals = np.zeros(matrix.shape[1])
    for block in blocks(len(matrix)):
        totals += (np.abs(matrix[block], dtype=np.float64) ** power).sum(axis=0)
    return np.where(totals > 0, totals ** (1 / power), 1)


def unit_rows(matrix: Floats, column_norms: Floats) -> Floats:
    """Divide each column by its norm, and make each row unit length. Overwrites `matrix`."""

    def overwrite(block: slice) -> None:
        # In double precision, since the squares of a file's numbers may not fit in single.
        rows = matrix[block] / column_norms
        matrix[block] = unit(rows / np.abs(rows).max(axis=1, keepdims=True))

    map_blocks(overwrite, len(matrix), 512)
    return compact(matrix)
