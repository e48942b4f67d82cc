"""Inflections: linked to their lemmas, yet kept apart from them by what the ending means.

A link lends a rare form what the graphs know of its lemma. It also erodes the difference between
the two, which is what analogies such as walk : walked are made of. So the mean difference of each
kind of ending is measured before retrofitting, and put back after it.
"""

import numpy as np
import polars as pl

from app.arrays import Floats, blocks, unit
from app.terms.lemmas import lemma
from builders.arrays import ABSENT, positions, single

_CONSIDERED = 500_000  # of the most frequent terms
_IRREGULAR = 30_000  # past these, only a regular ending is worth a look in the dictionary
_EXAMPLES = 2_000
_LEMMA_SHARE, _ENDING_SHARE = 0.3, 0.7


def find_inflections(terms: pl.DataFrame) -> pl.DataFrame:
    """Edges from each English form (`start`) to its lemma (`end`), with the kind of `ending`."""
    word = pl.col("uri").str.extract(r"^/c/en/(\p{L}+)$")
    forms = (
        terms.head(_CONSIDERED)
        .with_row_index("start")
        .filter("in_file", ~pl.col("is_name"))
        .select(pl.col("start").cast(pl.Int32), word=word)
        .drop_nulls()
        .with_columns(ending=pl.col("word").str.extract(r"(ing|est|er|ed|s)$"))
        .filter(pl.col("ending").is_not_null() | (pl.col("start") < _IRREGULAR))
    )
    lemmas = pl.Series([f"/c/en/{lemma(word, 'en')}" for word in forms["word"]], dtype=pl.String)
    return (
        forms.with_columns(pl.col("ending").fill_null("ed"), end=positions(lemmas, terms["uri"]))
        .filter(pl.col("end") != ABSENT, pl.col("end") != pl.col("start"))
        .drop("word")
    )


def ending_offsets(matrix: Floats, inflections: pl.DataFrame) -> dict[str, Floats]:
    offsets = {}
    for (ending,), pairs in inflections.group_by("ending"):
        forms, lemmas = (
            single(matrix[pairs[end][:_EXAMPLES].to_numpy()]) for end in ("start", "end")
        )
        known = lemmas.any(axis=1)
        offsets[str(ending)] = (forms - lemmas)[known].sum(axis=0) / np.float32(max(known.sum(), 1))
    return offsets


def restore_endings(matrix: Floats, inflections: pl.DataFrame, offsets: dict[str, Floats]) -> None:
    for (ending,), pairs in inflections.group_by("ending"):
        forms, lemmas = pairs["start"].to_numpy(), pairs["end"].to_numpy()
        for block in blocks(len(pairs)):  # a lemma is never a form, so the order is free
            form, root = single(matrix[forms[block]]), single(matrix[lemmas[block]])
            blend = form + _LEMMA_SHARE * (root - form) + _ENDING_SHARE * offsets[str(ending)]
            matrix[forms[block]] = unit(blend)
