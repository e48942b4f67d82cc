"""Expanded retrofitting (Speer and Chin, section 3.3), and one more step for the fringe."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

from app.arrays import Floats, Rows, blocks, unit
from builders.core.arrays import single
from builders.methods.association import Links

_COLUMNS_AT_ONCE = 16


def retrofit(
    matrix: Floats,
    links: Links,
    anchors: Floats,
    *,
    steps: int,
    self_loops: bool = True,
    advance: Callable[[float], None] = lambda _: None,
) -> None:
    """W <- normalize[(S W + A W0) (I + A)^-1], in place, with `links` as S and `anchors` as A.

    The last factor only scales rows, which normalizing undoes. A term with no vector starts as
    zeros, so its anchor holds nothing.
    """
    linked = np.union1d(links.indices, np.flatnonzero(np.diff(links.indptr)))  # no other row moves
    s = (
        links[linked][:, linked] + self_loops * sparse.eye_array(len(linked), dtype=np.float32)
    ).tocsr()
    a = single(anchors[linked, None])
    # Columns meet only in the norm, so each strip of them is updated alone and needs no second W.
    strips = list(blocks(matrix.shape[1], _COLUMNS_AT_ONCE))
    w = [matrix[linked, columns] for columns in strips]
    scales = np.ones((len(linked), 1), np.float32)  # what would make the rows of `w` unit length

    def update(strip: int) -> Floats:
        moved = s @ (w[strip] * scales)
        moved += a * matrix[linked, strips[strip]]
        w[strip][:] = moved
        return np.vecdot(moved, moved)  # type: ignore[no-any-return]

    with ThreadPoolExecutor(2) as pool:  # more would only add temporaries: memory is the limit
        for _ in range(steps):
            lengths = np.sqrt(sum(pool.map(update, range(len(strips)))))
            scales[:, 0] = 1 / np.maximum(lengths, 1e-30)
            advance(1)
    for columns, part in zip(strips, w, strict=True):
        matrix[linked, columns] = part * scales


def shift(matrix: Floats, links: Links, rows: Rows) -> None:
    """Add `links @ matrix` to these rows, all at once, and make them unit length again."""
    moved = np.empty((len(rows), matrix.shape[1]), matrix.dtype)
    for block in blocks(len(rows)):
        part = links[rows[block]]
        used = np.unique(part.indices)
        moved[block] = unit(matrix[rows[block]] + part[:, used] @ single(matrix[used]))
    matrix[rows] = moved
