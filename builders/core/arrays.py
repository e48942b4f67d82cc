"""Holding large matrices in little memory, and finding terms in them."""

from collections.abc import Callable
from tempfile import TemporaryFile
from threading import Lock

import numpy as np
import polars as pl

from app.arrays import Floats, Rows, blocks
from app.settings import Settings
from builders.core.parallel import map_blocks

ABSENT = -1

# A matrix past a gigabyte is held in half precision, which moves a cosine by about 0.00003, and in
# a nameless file of the cache, so that it takes no memory while it waits for its turn.
_MOST_SINGLES = 1 << 28


def single(vectors: Floats) -> Floats:
    return vectors.astype(np.float32, copy=False)


def compact(matrix: Floats) -> Floats:
    return matrix if matrix.size <= _MOST_SINGLES else assemble(len(matrix), matrix.__getitem__)


def assemble(rows: int, part: Callable[[slice], Floats]) -> Floats:
    """A matrix made block by block, so that no temporary is of its size."""
    shape = rows, part(slice(0, 1)).shape[1]
    if rows * shape[1] > _MOST_SINGLES:
        return _in_a_file(shape, part)
    matrix = np.empty(shape, np.float32)

    def fill(block: slice) -> None:
        matrix[block] = part(block)

    map_blocks(fill, rows)
    return matrix


def _in_a_file(shape: tuple[int, int], part: Callable[[slice], Floats]) -> Floats:
    """Written before it is mapped, so that a full disk is an error and no crash."""
    (cache := Settings().cache).mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=cache) as file:
        writing = Lock()

        def write(block: slice) -> None:
            halves = part(block).astype(np.float16, order="C")
            with writing:
                file.seek(block.start * halves[0].nbytes)
                file.write(halves.data)

        try:
            map_blocks(write, shape[0])
            file.flush()
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(cache)) from error
        return np.asarray(np.memmap(file, np.float16, "r+", shape=shape))


def cosines(matrix: Floats, these: Rows, those: Rows) -> Floats:
    """Of pairs of unit rows."""
    result = np.empty(len(these), np.float32)
    for block in blocks(len(these)):
        result[block] = np.vecdot(single(matrix[these[block]]), single(matrix[those[block]]))
    return result


def positions(terms: pl.Series, within: pl.Series) -> Rows:
    """Where each of `terms` stands in `within`, which has no repeats; or ABSENT."""
    numbered = within.to_frame("key").with_row_index("position")
    found = terms.to_frame("key").join(numbered, on="key", how="left", maintain_order="left")
    return found["position"].cast(pl.Int32).fill_null(ABSENT).to_numpy(writable=True)
