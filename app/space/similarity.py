"""Queries that compare given terms with each other."""

from collections.abc import Sequence

import numpy as np

from app.arrays import Floats, unit
from app.space.errors import BadQuery
from app.space.lookup import Resolved
from app.space.space import Space


def cosines(products: Floats) -> Floats:
    """Dot products of unit vectors, without the noise of single precision."""
    return np.minimum(np.maximum(products, -1.0, dtype=np.float64), 1.0).round(6)


def direction(vector: Floats) -> Floats:
    if not (length := np.linalg.norm(vector)) > 1e-6:
        raise BadQuery("These terms or numbers add up to a zero vector, which has no direction.")
    return (vector / length).astype(np.float32)


def pairs(space: Space, terms: Sequence[Resolved]) -> list[float]:
    """The similarity of the first term to the second, the third to the fourth, and so on."""
    vectors = space.vectors(terms)
    return cosines(np.vecdot(vectors[::2], vectors[1::2])).tolist()  # type: ignore[no-any-return]


def between_sets(space: Space, a: Sequence[Resolved], b: Sequence[Resolved]) -> float:
    first, second = (direction(space.vectors(terms).mean(axis=0)) for terms in (a, b))
    return float(cosines(first @ second))


def matrix(space: Space, rows: Sequence[Resolved], columns: Sequence[Resolved]) -> Floats:
    return cosines(space.vectors(rows) @ space.vectors(columns).T)


def to_their_mean(space: Space, terms: Sequence[Resolved]) -> list[float]:
    """How well each term fits the group. The lowest is the odd one out."""
    vectors = space.vectors(terms)
    return cosines(vectors @ unit(vectors.mean(axis=0))).tolist()  # type: ignore[no-any-return]
