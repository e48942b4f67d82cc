"""Every kind of query finds 99% of the ten best that brute force does, on real vectors."""

import numpy as np
import pytest

from tests.api.oracle import names
from tests.support import publish_vectors

QUERIES = 400
LEAST = 0.987  # 0.99, less twice the error of such a sample
KINDS = {
    "term": lambda terms, noise: terms[0],
    "analogy": lambda terms, noise: terms[1] - terms[0] + terms[2],
    "sum": lambda terms, noise: terms.sum(axis=0),
    "negative": lambda terms, noise: -terms[0],
    "noise": lambda terms, noise: noise,
}


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *((kind, {}) for kind in KINDS),
        ("term", {"max_rank": 20_000}),
        ("term", {"pos": "verb"}),
        ("analogy", {"order": "similarity"}),
    ],
    ids=str,
)
def test_recall(real, starter, kind, options):
    random, matrix = np.random.default_rng(13), real.model.vectors
    terms = matrix[random.integers(len(matrix), size=(3, QUERIES))]
    queries = KINDS[kind](terms, random.normal(size=terms[0].shape))
    items = [{"vector": vector} for vector in queries.tolist()]
    results = real.post("/neighbors", queries=items, offensive=True, exact=False, **options)[
        "results"
    ]

    rows = starter.build.rows[starter.build.by_frequency("en")]
    scores = queries.astype(np.float32) @ matrix.T
    if "order" not in options:
        scores *= rows["confidence"]
    scores[:, options.get("max_rank", len(rows)) :] = -np.inf
    if "pos" in options:
        scores[:, rows["pos"] & 2 == 0] = -np.inf
    best = scores.argpartition(-10)[:, -10:].tolist()
    found = [[real.model.get_index(hit["term"]) for hit in r["neighbors"]] for r in results]
    shared = sum(len({*these} & {*those}) for these, those in zip(best, found, strict=True))
    assert shared / (10 * QUERIES) >= LEAST


@pytest.mark.parametrize("options", [{}, {"pos": "noun"}, {"distinct": True}], ids=str)
def test_recall_of_stored_lists(real, options):
    items = [{"term": term} for term in real.sample(QUERIES)]
    stored, best = (
        [{*names(result["neighbors"])} for result in answer["results"]]
        for answer in (
            real.post("/neighbors", queries=items, exact=e, **options) for e in (False, True)
        )
    )
    assert sum(map(len, map(set.intersection, stored, best))) / (10 * QUERIES) >= LEAST


def test_a_term_needs_a_small_part_of_the_index(starter):
    (segment,) = starter.manifest.segments
    assert 0 < segment.depths.terms.lists < starter.build.index.compressed[segment.file].lists / 10


def test_vectors_too_alike_for_their_codes_are_scanned_in_full(data):
    random = np.random.default_rng(0)
    matrix = random.normal(size=8) + 0.01 * random.normal(size=(40_000, 8))
    vectors = {f"w{number}": row for number, row in enumerate(matrix)}
    build = publish_vectors(data, vectors, index={"stored_terms": 0}).build
    stored = build.vectors(range(len(matrix))) * build.rows["length"][:, None]
    queries = random.normal(size=(100, 8)).astype(np.float32)

    found = build.index.search(queries, 10, build.index.pool("en"))

    tenth = np.sort(queries @ stored.T)[:, -10:-9]
    assert np.mean(found.scores >= tenth - 1e-6) >= 0.99
