"""Coates and Bollegala."""

import numpy as np
import pytest

from app.errors import UserError
from tests.methods.plain import assert_same_vectors, unit
from tests.support import all_vectors, random_vectors

A, B, C = (
    random_vectors("pqrs", 4),
    random_vectors("tsrq", 2, seed=1),
    random_vectors("rqu", 3, seed=2),
)


def padded(vector):
    return np.r_[unit(vector), np.zeros(4 - len(vector))]


def test_one_source_is_made_unit_length(blend):
    assert_same_vectors(all_vectors(blend(A)), A)


def test_average_pads_at_the_rear_and_keeps_shared_terms(blend):
    space = blend(A, B, C, method="average")
    expected = {term: (padded(A[term]) + padded(B[term]) + padded(C[term])) / 3 for term in "qr"}
    assert_same_vectors(all_vectors(space), expected)
    assert space.manifest.sources[0].dropped == {"not in every source": 2}


def test_concatenate_follows_the_order_of_the_sources(blend):
    expected = {term: np.r_[unit(B[term]), unit(A[term])] for term in "qrs"}
    assert_same_vectors(all_vectors(blend(B, A, method="concatenate")), expected)


def test_weights_scale_the_unit_rows(blend):
    space = blend(A, (B, {"weight": 0.25}), method="average")
    assert_same_vectors(all_vectors(space), {t: padded(A[t]) + padded(B[t]) / 4 for t in "qrs"})


@pytest.mark.parametrize(("columns", "order"), [("l1", 1), ("l2", 2)])
def test_columns_are_normalized_over_the_whole_source(blend, columns, order):
    norms = np.linalg.norm(list(A.values()), order, axis=0)
    space = blend((A, {"columns": columns}), B, method="concatenate")
    assert_same_vectors(
        all_vectors(space), {t: np.r_[unit(A[t] / norms), unit(B[t])] for t in "qrs"}
    )


def test_the_union_has_zeros_where_a_source_lacks_a_term(blend):
    space = blend(A, B, method="concatenate", vocabulary="union")
    expected = {t: np.r_[unit(A.get(t, [0] * 4)), unit(B.get(t, [0] * 2))] for t in "pqrst"}
    assert_same_vectors(all_vectors(space), expected)


def test_a_term_whose_vectors_cancel_is_dropped_and_counted(blend):
    space = blend({"x": [1, 0], "y": [0, 1]}, {"x": [-1, 0], "y": [1, 0]}, method="average")
    assert_same_vectors(all_vectors(space), {"y": [1, 1]})
    assert space.manifest.sources[0].dropped == {"cancelled out": 1}
    with pytest.raises(UserError, match="cancel"):
        blend({"x": [1, 0]}, {"x": [-1, 0]}, method="average")
