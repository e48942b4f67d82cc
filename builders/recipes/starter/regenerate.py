"""Makes the starter's data from the reference inputs. Run it as `make starter-data`."""

import lzma
from pathlib import Path

import numpy as np
import polars as pl

from app.arrays import Floats, unit
from app.settings import Settings
from app.terms import standardize
from builders.arrays import ABSENT, positions
from builders.catalog import Catalog
from builders.graphs.read import read_graph
from builders.recipe import Recipe, SourceEntry
from builders.sources.encoded import encode_definitions, encode_terms
from builders.sources.load import load_file
from builders.terms import NAME, join_terms

FOLDER = Path(__file__).parent
WORDS = 45_000
PHRASE_EDGES = 4
LEVELS = 6  # steps in one standard deviation of a row's values, which costs under five bits each
TERM_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFINITION_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def main() -> None:
    settings = Settings()
    wordnet = settings.reference / "wordnet"
    entry = SourceEntry(file=str(settings.reference / "explosion.bin"))
    explosion = load_file(Catalog(settings).locate(str(entry.file)), entry, Recipe(sources=[entry]))
    terms = join_terms([explosion], shared_only=True).filter(
        NAME.str.contains(r"^\p{L}[\p{L}'_]*$")
    )
    terms = terms.head(WORDS).with_columns(connected=False, outer=False)
    # A capital is how the builder tells a name.
    tokens = terms.select(
        pl.when("is_name").then(NAME.str.to_titlecase()).otherwise(NAME)
    ).to_series()

    encoded = encode_terms(SourceEntry(encoder=TERM_ENCODER), terms, settings.cache)
    defining = SourceEntry(encoder=DEFINITION_ENCODER)
    defined = encode_definitions(defining, wordnet, terms, "forms", settings.cache)
    for name, source, dimensions in (
        ("explosion", explosion, 224),
        ("encoder", encoded, 224),
        ("definitions", defined, 128),
    ):
        rows = positions(terms["uri"], source.terms["uri"])
        vectors = _compress(source.matrix[rows[rows != ABSENT]], dimensions)
        table = pl.DataFrame({"word": tokens.filter(rows != ABSENT), "vector": vectors})
        table.write_parquet(FOLDER / f"{name}.parquet", compression="zstd", compression_level=19)

    edges = _edges(wordnet, terms["uri"].str.strip_prefix("/c/en/"))
    (FOLDER / "wordnet.tsv.xz").write_bytes(lzma.compress(edges.write_csv(separator="\t").encode()))


def _compress(vectors: Floats, dimensions: int) -> np.ndarray:
    """Keep the principal axes, and round to small integers. The builder restores unit length."""
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :dimensions]
    scaled = unit(centred @ axes) * np.sqrt(dimensions) * LEVELS
    return scaled.round().clip(-127, 127).astype(np.int8)


def _edges(wordnet: Path, words: pl.Series) -> pl.DataFrame:
    """WordNet among the words, and among the phrases of them that it connects well."""
    edges = pl.concat(read_graph(wordnet).batches)
    spellings = pl.concat([edges["start"], edges["end"]]).unique()
    names = [standardize(spelling, "en", "forms").name for spelling in spellings]
    edges = edges.with_columns(pl.col("start", "end").replace_strict(spellings, names))
    edges = edges.filter(pl.col("start") != pl.col("end"))

    known = set(words)
    to_words = pl.concat(
        edges.filter(pl.col(other).is_in(known)).select(term=end)
        for end, other in (("start", "end"), ("end", "start"))
    )
    known |= {
        term
        for term, count in to_words["term"].value_counts().rows()
        if count >= PHRASE_EDGES and term.count("_") == 1 and known.issuperset(term.split("_"))
    }
    return (
        edges.filter(pl.col("start").is_in(known), pl.col("end").is_in(known))
        .select("start", "end", "relation", pl.col("weight").round(2))
        .sort("relation", "start", "end", "weight")
    )


if __name__ == "__main__":
    main()
