"""A sentence encoder as a source, checked against the model itself."""

import numpy as np
import polars as pl
import pytest

from app.errors import UserError
from builders.sources.encoder import encode
from tests.methods.plain import unit
from tests.readers.test_wordnet import save
from tests.support import all_vectors, publish, random_vectors, write_vectors

HALF_PRECISION = 0.02  # some processors run the model in bfloat16


@pytest.fixture(scope="module")
def model(encoder):
    from sentence_transformers import SentenceTransformer

    loaded = SentenceTransformer(encoder)
    return lambda text: unit(loaded.encode(text))


@pytest.fixture
def encoded(tmp_path, data, encoder):
    """The encoder's part of each vector in a concatenation with a file's terms."""

    def build(tokens, **options):
        file = write_vectors(tmp_path / "file.txt", random_vectors(tokens, 2))
        sources = [{"file": file}, {"encoder": encoder, **options}]
        space = publish(data, method="concatenate", sources=sources)
        return {uri[6:]: unit(vector[2:]) for uri, vector in all_vectors(space).items()}

    return build


def test_it_embeds_the_most_frequent_terms_of_the_files(encoded, model):
    vectors = encoded(["dog", "Ice-Cream", "zebra"], limit=2)
    assert list(vectors) == ["dog", "ice_cream"]
    for name, vector in vectors.items():
        np.testing.assert_allclose(vector, model(name.replace("_", " ")), atol=HALF_PRECISION)


def test_german_is_read_with_and_without_a_capital(encoded, model):
    vectors = encoded(["/c/de/ei", "ox"])
    assert np.abs(model("ei") - model("Ei")).max() > 4 * HALF_PRECISION
    np.testing.assert_allclose(vectors["ei"], unit(model("ei") + model("Ei")), atol=HALF_PRECISION)
    np.testing.assert_allclose(vectors["ox"], model("ox"), atol=HALF_PRECISION)


def test_definitions_are_weighted_by_their_rank(encoded, model, tmp_path):
    vectors = encoded(["dog", "cad", "undefined"], definitions=str(save(tmp_path / "wordnet")))
    expected = {"dog": model("a pet") + model("a naïve rogue") / 2, "cad": model("a naïve rogue")}
    assert list(vectors) == list(expected)
    for name, vector in vectors.items():
        np.testing.assert_allclose(vector, unit(expected[name]), atol=HALF_PRECISION)


def test_each_text_is_encoded_once(encoder, tmp_path):
    first = encode(encoder, pl.Series(["a b", "c", "a b"]), tmp_path)
    second = encode(encoder, pl.Series(["d", "c", "a b"]), tmp_path)
    np.testing.assert_array_equal(second[1:], first[1:])
    cached = pl.read_parquet(list(tmp_path.rglob("*.parquet")))
    assert sorted(cached["text"]) == ["a b", "c", "d"]


def test_a_folder_that_holds_no_model_is_named(encoder, tmp_path):
    with pytest.raises(UserError, match="cannot load this encoder"):
        encode(str(tmp_path), pl.Series(["dog"]), tmp_path / "cache")
