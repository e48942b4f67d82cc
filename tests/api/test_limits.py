"""The limits on a query's size and work, and the table that states them."""

import math
import re
from pathlib import Path

import pytest

from app.api import limits
from app.api.routes import analogy, neighbors, openai, similarity, vectors
from app.space.errors import BadQuery
from app.terms import LONGEST_TERM
from tests.api.oracle import assert_problem
from tests.support import open_space

TEA = {"term": "tea"}


def sums(terms):
    whole, rest = divmod(terms, 100)
    return [{"positive": ["tea"] * 100}] * whole + [TEA] * rest


def texts(characters):
    whole, rest = divmod(characters, 50_000)
    return ["tea".ljust(50_000 + rest), *["tea".ljust(50_000)] * (whole - 1)]


# The path, the limit, and a body that has so many of what is limited.
LIMITED = {
    "k": ("/neighbors", limits.K, lambda n: {"queries": [TEA], "k": n}),
    "term": ("/similarity/sets", LONGEST_TERM, lambda n: {"a": ["tea".ljust(n)], "b": ["tea"]}),
    "batch": ("/vector", limits.BATCH, lambda n: {"queries": [TEA] * n}),
    "list": ("/odd-one-out", limits.TERMS_IN_LIST, lambda n: {"terms": ["tea"] * n}),
    "sum": ("/neighbors", limits.TERMS_IN_SUM, lambda n: {"queries": [{"negative": ["tea"] * n}]}),
    "candidates": (
        "/neighbors",
        limits.CANDIDATES,
        lambda n: {"queries": [TEA], "candidates": ["dog"] * n},
    ),
    "terms": ("/neighbors", limits.TERMS_IN_REQUEST, lambda n: {"queries": sums(n)}),
    "results": (
        "/neighbors",
        limits.RESULTS_IN_REQUEST,
        lambda n: {"queries": [TEA] * math.ceil(n / 1000), "k": 1000},
    ),
    "pairs": (
        "/similarity/matrix",
        limits.RESULTS_IN_REQUEST,
        lambda n: {"terms": ["tea"] * math.ceil(n / 1000), "others": ["dog"] * 1000},
    ),
    "text": (
        "/v1/embeddings",
        limits.CHARACTERS_IN_TEXT,
        lambda n: {"model": "words", "input": "tea".ljust(n)},
    ),
    "texts": (
        "/v1/embeddings",
        limits.CHARACTERS_TO_EMBED,
        lambda n: {"model": "words", "input": texts(n)},
    ),
}


@pytest.mark.parametrize("name", LIMITED)
def test_a_limit_is_reached_but_not_passed(server, name):
    path, limit, body = LIMITED[name]
    assert server.client.post(path, json=body(limit)).status_code == 200
    problem = assert_problem(server.client.post(path, json=body(limit + 1)), 422)
    assert str(limit) in problem["detail"].replace(",", "")


@pytest.fixture(scope="module")
def space(small_data):
    """For limits that take a large space, or seconds of work, to reach at their real size."""
    return open_space(small_data, "words")


def call(route, space, **body):
    return route(space, route.__annotations__["query"].model_validate(body))


def test_exact_search_is_limited_by_the_rows_it_scans(space, monkeypatch):
    monkeypatch.setattr(limits, "COMPARISONS_IN_REQUEST", 100)
    body = {"queries": [{"a": "man", "b": "king", "c": "woman"}] * 10, "exact": True}
    assert len(call(analogy.analogy_batch, space, **body, max_rank=10)["results"]) == 10
    with pytest.raises(BadQuery, match="comparisons"):
        call(analogy.analogy_batch, space, **body)


@pytest.mark.parametrize(
    ("route", "body"),
    [
        (vectors.vector_batch, {"queries": [{"term": "cofee"}] * 1000, "lookup": "guess"}),
        (similarity.odd_one_out, {"terms": ["cofee"] * 1000, "lookup": "guess"}),
        (neighbors.neighbors_batch, {"queries": [TEA] * 200, "k": 1000, "distinct": True}),
        (openai.embeddings, {"model": "words", "input": ["hot tea " * 100] * 100}),
    ],
)
def test_costly_work_is_given_up(space, monkeypatch, route, body):
    monkeypatch.setattr(limits, "CPU_SECONDS", 0.001)
    with pytest.raises(BadQuery, match="Split it up"):
        call(route, space, **body)


def test_the_manual_states_every_limit():
    manual = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\|.*\| ([\d,]+) \| `([A-Z_]+)` \|$", manual, re.MULTILINE)
    real = {name: value for name, value in vars(limits).items() if name.isupper()}
    stated = {name: int(value.replace(",", "")) for value, name in rows}
    assert stated == real | {"LONGEST_TERM": LONGEST_TERM}
