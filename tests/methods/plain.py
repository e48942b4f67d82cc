"""The methods as the papers write them, in loops over dictionaries, sharing no code with ours."""

import numpy as np


def unit(vector):
    vector = np.asarray(vector, float)
    return vector / (np.linalg.norm(vector) or 1)


def units(vectors):
    return {term: unit(vector) for term, vector in vectors.items()}


def retrofit(original, edges, steps, self_loops=True, damping=0):
    """Speer and Chin's formula, with dense matrices."""
    terms = list(dict.fromkeys([*original, *(term for edge in edges for term in edge[:2])]))
    s = np.zeros((len(terms), len(terms)))
    for start, end, weight in edges:
        s[terms.index(start), terms.index(end)] += weight
        s[terms.index(end), terms.index(start)] += weight
    identity = np.eye(len(terms))
    s = np.array([row / (row.sum() + damping or 1) for row in s]) + self_loops * identity
    a = np.diag([float(term in original) for term in terms])
    zeros = np.zeros_like(next(iter(original.values())))
    w = w0 = np.array([original.get(term, zeros) for term in terms])
    for _ in range(steps):
        w = np.array([unit(row) for row in np.linalg.inv(identity + a) @ (s @ w + a @ w0)])
    return {term: row for term, row in zip(terms, w, strict=True) if row.any()}


def root_svd(vectors, dimensions=None):
    u, s, _ = np.linalg.svd(np.array(list(vectors.values())), full_matrices=False)
    return units(dict(zip(vectors, (u * np.sqrt(s))[:, :dimensions], strict=True)))


def assert_same_vectors(actual, expected):
    assert set(actual) == {uri(term) for term in expected}
    for term, vector in expected.items():
        np.testing.assert_allclose(actual[uri(term)], unit(vector), atol=2e-5, err_msg=term)


def assert_same_cosines(actual, expected, atol=1e-4):
    """For results that are fixed only up to a rotation."""
    assert set(actual) == {uri(term) for term in expected}
    ours = np.array([actual[uri(term)] for term in expected])
    theirs = np.array([unit(vector) for vector in expected.values()])
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=atol)


def uri(term):
    return term if term.startswith("/c/") else f"/c/en/{term}"
