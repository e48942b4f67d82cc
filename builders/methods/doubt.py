"""Doubt: a vector that rests on little evidence is, in part, unknown.

A rare term's vector is an estimate, and retrofitting draws it onto its better-known neighbours, so
misspellings and obscure phrases would top every list. Its true vector is the estimate plus an error
that points nowhere in particular. We add that error, in dimensions kept free for it. The term's
cosines with well-known terms all shrink by one factor, so their order stays as it was.
"""

import numpy as np
import polars as pl

from app.arrays import Floats, blocks, unit
from builders.arrays import single
from builders.terms import LANG

FREE_DIMENSIONS = 24
CERTAIN_RANK = 10_000
_RAREST_RANK = 300_000
_UNATTESTED = 2.0


def rarity(terms: pl.DataFrame) -> Floats:
    """0 for frequent terms and 1 for the rarest words; up to 2 for those with less evidence still.

    Beside the vocabulary's columns, this reads `neighbors`, a count, and the flags `ranked` and
    `curated`.
    """
    rank = pl.int_range(1, pl.len() + 1).over(LANG)
    by_rank = ((rank / CERTAIN_RANK).log(_RAREST_RANK / CERTAIN_RANK)).clip(0, 1) * pl.col("ranked")
    # Where graphs know the language well, a word that they lack is most often a misspelling.
    is_linked = pl.col("edges") > 0
    is_word = is_linked | pl.col("is_name") | (is_linked.head(CERTAIN_RANK).mean().over(LANG) < 0.5)
    links = pl.col("neighbors").clip(1).log(8)
    return (
        terms.select(
            pl.when("curated")
            .then(0)
            .when("in_file")
            .then(by_rank * pl.when(is_word).then(1).otherwise(_UNATTESTED))
            .when(pl.col("in_file").any().over(LANG))  # the sources know its language, but not it
            .then((3 - links).clip(1, _UNATTESTED))
            .otherwise((1 - links).clip(0, 1) / 2)
        )
        .to_series()
        .to_numpy()
    )


def add_doubt(matrix: Floats, certainty: Floats) -> None:
    """Scale each unit row by its certainty, and put the rest of its length in the free columns."""
    random = np.random.default_rng(0)
    for block in blocks(len(matrix)):
        kept = single(certainty[block, None])
        vectors = single(matrix[block]) * kept
        error = unit(random.standard_normal((len(vectors), FREE_DIMENSIONS), np.float32))
        vectors[:, -FREE_DIMENSIONS:] = (
            error * np.sqrt(1 - kept**2) * vectors.any(axis=1, keepdims=True)
        )
        matrix[block] = vectors
