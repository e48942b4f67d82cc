"""Malformed requests get a problem, and never a 500."""

import pytest

from tests.api.oracle import assert_problem


@pytest.mark.parametrize(
    "url",
    [
        "/vector",
        "/vector?term=dog%00",
        "/vector?term=%ff%fe",
        "/vector?term=%ed%a0%80",
        "/vector?term=dog&term=cat",
        "/vector?term=dog&lang=%00",
        "/vector?term=dog&lookup=fuzzy",
        "/vector?term=dog&trem=cat",
        "/neighbors",
        "/neighbors?term=dog&k=0",
        "/neighbors?term=dog&k=1.5",
        "/neighbors?term=dog&k=" + "9" * 5_000,
        "/neighbors?term=dog&max_rank=-1",
        "/neighbors?term=dog&min_similarity=nan",
        "/neighbors?term=dog&min_similarity=1e999",
        "/odd-one-out?terms=dog&terms=cat",
        "/terms?prefix=%00",
        "/related/c/en/dog%00",
        "/relatedness?node1=%00&node2=dog",
    ],
    ids=lambda url: url[:50],
)
def test_a_malformed_query_string(server, url):
    assert_problem(server.client.get(url), 422)


BODIES = {
    "empty": b"",
    "cut": b'{"queries": [',
    "no object": b"[]",
    "null": b"null",
    "not UTF-8": b'{"queries": [{"term": "\xff"}]}',
    "lone surrogate": b'{"queries": [{"term": "\\ud800"}]}',
    "surrogate in a key": b'{"queries": [], "\\ud800": 1}',
    "number for a term": b'{"queries": [{"term": 1}]}',
    "NaN": b'{"queries": [{"vector": [NaN]}]}',
    "infinite weight": b'{"queries": [{"positive": [{"term": "a", "weight": 1e999}]}]}',
    "huge k": b'{"queries": [], "k": 1' + b"0" * 100 + b"}",
    "deep": b'{"queries": ' + b"[" * 1_000 + b"]" * 1_000 + b"}",
    "deeper": b"[" * 200_000 + b"]" * 200_000,
    "many wrong numbers": b'{"queries": [{"vector": [' + b"null," * 100_000 + b"1]}]}",
    "many wrong keys": b"{" + b",".join(b'"%d": 1' % key for key in range(50_000)) + b"}",
}


@pytest.mark.parametrize("path", ["/vector", "/neighbors", "/similarity/sets", "/v1/embeddings"])
@pytest.mark.parametrize("body", BODIES)
def test_a_malformed_body(server, path, body):
    problem = assert_problem(server.client.post(path, content=BODIES[body]), 422)
    assert len(problem["detail"]) < 1_000


@pytest.mark.parametrize(
    "term", ["\u200b", "\u202e", "\U0010ffff", "/c/en//", "'s", "__", "ﷺ" * 256], ids=range(7)
)
@pytest.mark.parametrize("lookup", ["standard", "guess"])
def test_odd_text_is_just_an_unknown_term(keys, words, term, lookup):
    for served in (keys, words):
        response = served.ask("/neighbors", term=term, lookup=lookup)
        assert_problem(response, 404, "No term matches")


def test_a_fault_is_named_by_its_place(server):
    response = server.client.post("/analogy", json={"queries": [{"a": "man", "b": "king"}]})
    assert_problem(response, 422, "queries.0.c")


def test_a_wrong_path_or_method(server):
    assert_problem(server.client.get("/neighbours"), 404)
    response = server.client.delete("/vector")
    assert_problem(response, 405)
    assert {"GET", "POST"} <= set(response.headers["allow"].split(", "))
