"""Synthetic inputs of the paper's size, grown from the reference inputs so that they cluster alike.

A made-up term is a real word with a tag on it, and its vector is that word's plus noise. Edges join
terms that were grown from the same word, or from the next ones.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from xopen import xopen

from app.arrays import Floats, Rows, blocks
from builders.sources.vectors import read_vectors

TEXT_ROWS, BINARY_ROWS, SHARED_ROWS = 2_200_000, 3_000_000, 400_000
ASSERTIONS, EXTERNAL_LINKS, KEPT_EDGES, GRAPH_TERMS = 34_000_000, 9_000_000, 5_600_000, 1_500_000
_LANGUAGES = ["fr", "de", "ja", "it", "es", "ru", "pt", "nl", "zh", "fi", "pl", "sv"]
_NOISE = 0.8  # of a vector's length, which leaves a cosine of 0.78 to the real word

_random = np.random.default_rng(0)


def generate(reference: Path, folder: Path, scale: float) -> None:
    glove, explosion = (
        _load(reference / "glove.txt", scale),
        _load(reference / "explosion.bin", scale),
    )
    rows = {word: row for row, word in enumerate(explosion[0])}
    words = [(w, row, rows[w]) for row, w in enumerate(glove[0]) if w.isalpha() and w in rows]
    stems, in_glove, in_explosion = (np.array(column) for column in zip(*words, strict=True))

    def tagged(numbers: Rows, tag: str) -> pl.Series:
        names = pl.Series(stems).gather(numbers % len(stems))
        return names + tag + pl.Series(numbers // len(stems)).cast(pl.String)

    def grown(
        real: tuple[list[str], Floats], parents: Rows, total: int, tag: str
    ) -> Iterator[tuple[pl.Series, Floats]]:
        for block in blocks(len(real[0]), 50_000):
            yield pl.Series(real[0][block]), real[1][block]
        for block in blocks(int(total * scale) - len(real[0]), 50_000):
            numbers = np.arange(block.start, block.stop)
            names = tagged(numbers, "x").zip_with(
                pl.Series(numbers < SHARED_ROWS * scale), tagged(numbers, tag)
            )
            # One row in eight is another row's spelling with capitals, and is merged into it.
            respelt = names.shift(1, fill_value=names[0]).str.to_titlecase()
            numbers = numbers - (is_variant := numbers % 8 == 7)
            vectors = real[1][parents[numbers % len(stems)]]
            noise = _random.standard_normal(vectors.shape, np.float32) * vectors.std(
                axis=1, keepdims=True
            )
            yield respelt.zip_with(pl.Series(is_variant), names), vectors + _NOISE * noise

    with (folder / "synthetic.txt").open("wb") as file:
        for names, vectors in grown(glove, in_glove, TEXT_ROWS, "y"):
            table = pl.DataFrame(vectors).insert_column(0, names.rename("word"))
            table.write_csv(
                file, separator=" ", include_header=False, quote_style="never", float_precision=5
            )
    with (folder / "synthetic.bin").open("wb") as file:
        file.write(b"%d 300\n" % int(BINARY_ROWS * scale))
        for names, vectors in grown(explosion, in_explosion, BINARY_ROWS, "_z"):
            file.write(
                b"".join(
                    b"%b %b\n" % (n.encode(), v.data) for n, v in zip(names, vectors, strict=True)
                )
            )

    # In order of their stems: a third are English terms of the sources, and the rest are foreign.
    count = int(GRAPH_TERMS * scale)
    numbers = np.argsort(np.arange(count // 3) % len(stems), kind="stable").repeat(3)
    place = np.arange(len(numbers))
    languages = pl.Series(_LANGUAGES).gather((numbers + place % 3) % len(_LANGUAGES))
    english = tagged(numbers, "x").zip_with(
        pl.Series(numbers >= len(stems)), pl.Series(stems).gather(numbers % len(stems))
    )
    terms = ("/c/en/" + english).zip_with(
        pl.Series(place % 3 == 0), "/c/" + languages + "/" + tagged(numbers, "f")
    )
    with xopen(folder / "synthetic.csv.gz", "wb", compresslevel=1) as packed:
        for block in blocks(int(ASSERTIONS * scale), 500_000):
            packed.write(_assertions(np.arange(block.start, block.stop), terms, scale))


def _assertions(numbers: Rows, terms: pl.Series, scale: float) -> bytes:
    """The first link each term to the next few. The rest end in a web address or a one-off term."""
    number, kept = pl.col("number"), int(KEPT_EDGES * scale)
    is_kept, is_external = (
        number < kept,
        (number >= kept) & (number < kept + EXTERNAL_LINKS * scale),
    )
    table = pl.DataFrame(
        {
            "number": numbers,
            "start": terms.gather(numbers % len(terms)),
            "near": terms.gather((numbers + 1 + numbers // len(terms)) % len(terms)),
        }
    )
    one_off = pl.format("{}o{}/n", "start", number)
    # Fringe edges join one-off terms to each other, or to a term that has enough edges already.
    start = (
        pl.when(is_kept | (number % 2 == 0))
        .then("start")
        .otherwise(pl.format("{}p{}", "start", number))
    )
    end = (
        pl.when(is_kept)
        .then("near")
        .when(is_external)
        .then(pl.format("http://example.org/{}", number))
        .otherwise(one_off)
    )
    relations = dict(enumerate(["/r/RelatedTo", "/r/Synonym", "/r/FormOf", "/r/IsA"]))
    relation = (
        pl.when(is_external)
        .then(pl.lit("/r/ExternalURL"))
        .otherwise((number % 4).replace_strict(relations))
    )
    sources = [{"contributor": "/s/synthetic"}]
    info = json.dumps({"dataset": "/d/wiktionary/en", "sources": sources, "weight": 1.0})
    lines = table.select(
        id=pl.format("/a/[{}/,{}/,{}/]", relation, start, end),
        relation=relation,
        start=start,
        end=end,
        info=pl.lit(info),
    )
    return lines.write_csv(separator="\t", include_header=False, quote_style="never").encode()


def _load(path: Path, scale: float) -> tuple[list[str], Floats]:
    batches = list(read_vectors(path))
    tokens = [token for batch in batches for token in batch.tokens]
    count = int(len(tokens) * scale)
    return tokens[:count], np.vstack([batch.vectors for batch in batches])[:count]
