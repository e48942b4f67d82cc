"""Doubt: a vector that rests on little evidence is, in part, unknown.

A rare term's vector is an estimate, and retrofitting draws it onto its better-known neighbours, so
misspellings and obscure phrases would top every list. Its true vector is the estimate plus an error
that points nowhere in particular. We add that error, in dimensions kept free for it. The term's
cosines with well-known terms all shrink by one factor, so their order stays as it was.
"""

import numpy as np

from app.arrays import Floats, Mask, Rows, blocks, unit
from builders.arrays import single

FREE_DIMENSIONS = 24
CERTAIN_RANK = 10_000
_RAREST_RANK = 300_000
_CERTAIN_EDGES = 8
_UNSEEN = 1.6


def rarity(ranks: Rows, edges: Rows, in_file: Mask, covered: Mask) -> Floats:
    """From 0 for frequent terms to 1 for the rarest; more for those missing from the sources.

    `covered` marks the terms of languages that the sources hold. In other languages the number
    of edges is all that tells of frequency.
    """
    by_rank = np.log(ranks / CERTAIN_RANK) / np.log(_RAREST_RANK / CERTAIN_RANK)
    by_edges = 1 - np.log(np.maximum(edges, 1)) / np.log(_CERTAIN_EDGES)
    return np.select([in_file, covered], [by_rank.clip(0, 1), _UNSEEN], by_edges.clip(0, 1))


def add_doubt(matrix: Floats, certainty: Floats) -> None:
    """Scale each unit row by its certainty, and put the rest of its length in the free columns."""
    random = np.random.default_rng(0)
    for block in blocks(len(matrix)):
        kept = single(certainty[block, None])
        vectors = single(matrix[block]) * kept
        error = unit(random.standard_normal((len(vectors), FREE_DIMENSIONS), np.float32))
        vectors[:, -FREE_DIMENSIONS:] = error * np.sqrt(1 - kept**2) * vectors.any(axis=1)[:, None]
        matrix[block] = vectors
