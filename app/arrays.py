"""Array types, and the two operations that every layer needs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Rows = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def unit(vectors: Floats) -> Floats:
    """Scale along the last axis to length 1. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return vectors / np.maximum(lengths, 1e-30)  # type: ignore[no-any-return]


def blocks(count: int, size: int = 4096) -> Iterator[slice]:
    """Cut `count` rows into slices, so that work on a large matrix needs no second copy of it."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))
