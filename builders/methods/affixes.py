"""English word forms: linked to their stems, yet kept apart from them by what the affix means.

A link lends a rare form what the graphs know of its stem. It also erodes the difference between
the two, which is what analogies such as walk : walked are made of. So the mean difference that each
affix makes is measured before retrofitting, and put back after it.

Each table here has the columns `start` (the form's row), `end` (its stem's) and `affix`.
"""

from collections.abc import Mapping

import numpy as np
import polars as pl

from app.arrays import Floats, blocks, unit
from app.terms.lemmas import lemma
from builders.arrays import ABSENT, cosines, positions, single

_NEGATIONS = ["un-", "in-", "im-", "il-", "ir-", "dis-", "non-", "-less"]
_DERIVATIONS = ["-ly", "-ness", "-ment", "-ion", "-ity", "-ful", "-able", "-ism", "-ist", "-ize", "-er", "-ive", "-al"]
_CONSIDERED = 500_000  # of the most frequent terms
_IRREGULAR = 30_000  # past these, only a regular ending is worth a look in the dictionary
_RELATED = 0.35  # the cosine that tells quick-ly from ear-ly
_EXAMPLES = 2_000
_LEMMA_SHARE, _AFFIX_SHARE = 0.3, 0.7

_word = pl.col("word")


def find_forms(terms: pl.DataFrame, matrix: Floats) -> pl.DataFrame:
    inflections = _inflections(terms)
    return pl.concat([inflections, _derivations(terms, matrix, inflections)])


def as_edges(forms: pl.DataFrame, relations: Mapping[str, float]) -> pl.DataFrame:
    """A negation is not linked to its stem."""
    form_of, derived_from = relations.get("FormOf", 1), relations.get("DerivedFrom", 1)
    weight = pl.when(pl.col("affix").str.contains("-")).then(derived_from).otherwise(form_of)
    return forms.filter(~pl.col("affix").is_in(_NEGATIONS)).with_columns(weight=weight)


def measure(matrix: Floats, forms: pl.DataFrame) -> dict[str, Floats]:
    offsets = {}
    for (affix,), pairs in forms.group_by("affix"):
        form, stem = (single(matrix[pairs[end][:_EXAMPLES].to_numpy()]) for end in ("start", "end"))
        known = stem.any(axis=1)
        offsets[str(affix)] = (form - stem)[known].sum(axis=0) / np.float32(max(known.sum(), 1))
    return offsets


def restore(matrix: Floats, forms: pl.DataFrame, offsets: dict[str, Floats]) -> None:
    # Derivations sort first. They can be lemmas, which their inflections then follow.
    for affix in sorted(offsets, key=lambda affix: "-" not in affix):
        pairs = forms.filter(pl.col("affix") == affix)
        starts, ends = pairs["start"].to_numpy(), pairs["end"].to_numpy()
        share = 0 if "-" in affix else _LEMMA_SHARE
        for block in blocks(len(pairs)):
            form, stem = single(matrix[starts[block]]), single(matrix[ends[block]])
            matrix[starts[block]] = unit(
                form + share * (stem - form) + _AFFIX_SHARE * offsets[affix]
            )


def _inflections(terms: pl.DataFrame) -> pl.DataFrame:
    forms = _words(terms).with_columns(affix=_word.str.extract(r"(ing|est|er|ed|s)$"))
    forms = forms.filter(pl.col("affix").is_not_null() | (pl.col("start") < _IRREGULAR))
    lemmas = pl.Series([f"/c/en/{lemma(word, 'en')}" for word in forms["word"]], dtype=pl.String)
    return forms.select(
        "start", end=positions(lemmas, terms["uri"]), affix=pl.col("affix").fill_null("ed")
    ).filter(pl.col("end") != ABSENT, pl.col("end") != pl.col("start"))


def _derivations(terms: pl.DataFrame, matrix: Floats, inflections: pl.DataFrame) -> pl.DataFrame:
    words = _words(terms).join(inflections, on="start", how="anti", maintain_order="left")
    guesses = []
    for affix in _DERIVATIONS + _NEGATIONS:
        letters = affix.strip("-")
        if affix.endswith("-"):
            stems = [_word.str.strip_prefix(letters)]
        else:  # a suffix can change the end of its stem: hop(e)-ful, happi-ly, runn-er
            cut = _word.str.strip_suffix(letters)
            stems = [cut, cut + "e", cut.str.replace("i$", "y"), cut.str.head(-1)]
        affixed = words.filter(stems[0] != _word, stems[0].str.len_chars() >= 3)
        guesses += [affixed.select("start", word=stem, affix=pl.lit(affix)) for stem in stems]
    pairs = pl.concat(guesses).join(
        words.rename({"start": "end"}), on="word", maintain_order="left"
    )
    return (
        pairs.with_columns(
            cosine=cosines(matrix, pairs["start"].to_numpy(), pairs["end"].to_numpy())
        )
        .filter(pl.col("cosine") > _RELATED)
        .sort("start", -pl.col("cosine"), maintain_order=True)
        .unique("start", keep="first", maintain_order=True)
        .select("start", "end", "affix")
    )


def _words(terms: pl.DataFrame) -> pl.DataFrame:
    return (
        terms.head(_CONSIDERED)
        .with_row_index("start")
        .filter("in_file", ~pl.col("is_name"))
        .select(pl.col("start").cast(pl.Int32), word=pl.col("uri").str.extract(r"^/c/en/(\p{L}+)$"))
        .drop_nulls()
    )
