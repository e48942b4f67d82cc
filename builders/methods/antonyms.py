"""Pushing antonyms apart. They share their contexts, so text alone puts them side by side."""

import numpy as np
import polars as pl

from app.arrays import Floats
from builders.arrays import cosines
from builders.methods.association import association_matrix, shares
from builders.methods.retrofit import shift

_MARGIN = 0.1  # antonyms with a lower cosine are far enough apart


def push_apart(matrix: Floats, edges: pl.DataFrame, strength: float) -> None:
    """From each term, subtract its antonyms in proportion to how close they lie."""
    # King and queen are listed as antonyms, but people expect to find each beside the other.
    pairs = edges.filter(pl.col("relation").is_in(["Antonym", "CounterpartOf"]))
    ends = pl.min_horizontal("start", "end"), pl.max_horizontal("start", "end").alias("last")
    antonyms = pairs.filter((pl.col("relation") == "Antonym").all().over(*ends))
    opposed = shares(association_matrix(antonyms, len(matrix)), damping=1).tocoo()
    opposed.data *= -strength * np.maximum(cosines(matrix, *opposed.coords) - _MARGIN, 0)
    shift(matrix, opposed.tocsr(), np.unique(opposed.row))
