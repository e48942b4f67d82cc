"""The ends of edges become the same terms, however their URIs are written."""

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.terms.policies import Standardizer
from builders.graphs.nodes import read_nodes
from builders.recipes.model import GraphEntry

uris = st.builds(
    "/c/{}/{}{}".format,
    st.sampled_from(["en", "de", "tr", "zh-tw"]),
    st.text("ais1_-Ié", min_size=1, max_size=6) | st.sampled_from(["cats", "a_" * 130 + "a"]),
    st.sampled_from(["", "/n", "/s", "/v/wn/motion", "/x"]),
)


@pytest.mark.parametrize("policy", ["forms", "lemmas", "verbatim"])
@given(texts=st.lists(uris, max_size=8), languages=st.sampled_from([[], ["en", "tr"]]))
def test_a_space_before_a_uri_changes_nothing(policy, texts, languages):
    def read(texts):
        entry = GraphEntry(file="graph.csv", languages=languages)
        return read_nodes(pl.Series(texts, dtype=pl.String), entry, "en", Standardizer(policy))

    assert read(texts).rows() == read([f" {text}" for text in texts]).rows()
