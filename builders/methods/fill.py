"""Estimating a term's vector in the sources that lack it (Speer and Chin, section 3.5)."""

from collections.abc import Callable, Sequence
from functools import cache

import faiss
import numpy as np

from app.arrays import Floats, Mask, Rows, unit
from builders.methods.combine import Aligned, concatenate, holder_bits

SHARED_TERMS = 50_000
NEIGHBORS = 5

Estimator = Callable[[Floats], Floats]
Fit = Callable[[Floats, Floats], Estimator]


def locally_linear(known: Floats, unknown: Floats) -> Estimator:
    """The paper's way: the mean over the nearest shared terms, weighted by their cosines."""
    landmarks = unit(known)

    def estimate(vectors: Floats) -> Floats:
        k = min(NEIGHBORS, len(landmarks))
        cosines, nearest = faiss.knn(unit(vectors), landmarks, k, faiss.METRIC_INNER_PRODUCT)
        weights = np.maximum(cosines, 1e-6)  # a term that points away is no guide
        weights /= weights.sum(axis=1, keepdims=True)
        return np.einsum("tk,tkd->td", weights, unknown[nearest])  # type: ignore[no-any-return]

    return estimate


def linear(known: Floats, unknown: Floats) -> Estimator:
    """One ridge regression for all terms. It makes no rare term a copy of a frequent one."""
    gram = (known.T @ known).astype(np.float64)
    # The second part keeps a fit on few shared terms near zero.
    ridge = 1e-3 * np.trace(gram) / len(gram) + np.trace(gram) / len(known)
    mapping = np.linalg.solve(gram + ridge * np.eye(len(gram)), known.T @ unknown)
    return lambda vectors: vectors @ mapping.astype(np.float32)


def filled(sources: Sequence[Aligned], fit: Fit) -> Callable[[slice | Rows], Floats]:
    """Like `concatenate`, with each gap estimated from the sources that do hold the term."""
    patterns, everyone = holder_bits(sources), 2 ** len(sources) - 1
    owner = np.repeat(np.arange(len(sources)), [source.matrix.shape[1] for source in sources])
    shared = concatenate(sources, np.flatnonzero(patterns == everyone)[:SHARED_TERMS])

    @cache
    def estimator(pattern: int) -> tuple[Mask, Estimator]:
        known = pattern >> owner & 1 == 1
        return known, fit(shared.compress(known, axis=1), shared.compress(~known, axis=1))

    def take(terms: slice | Rows) -> Floats:
        vectors = concatenate(sources, terms)
        for pattern in set(np.unique(patterns[terms]).tolist()) - {0, everyone}:
            known, estimate = estimator(pattern)
            rows = patterns[terms] == pattern
            alike = vectors[rows]
            alike[:, ~known] = estimate(alike.compress(known, axis=1))
            vectors[rows] = alike
        return vectors

    return take
