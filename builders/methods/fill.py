"""Estimating a term's vector in the sources that lack it (Speer and Chin, section 3.5)."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from app.arrays import Floats, Rows, unit
from app.store.ranking import scan
from builders.methods.combine import Aligned, holder_bits

SHARED_TERMS = 50_000
NEIGHBORS = 5

Estimator = Callable[[Floats], Floats]
Fit = Callable[[Floats, Floats], Estimator]


def locally_linear(known: Floats, unknown: Floats) -> Estimator:
    """The paper's way: the mean over the nearest shared terms, weighted by their cosines."""
    landmarks = unit(known)

    def estimate(vectors: Floats) -> Floats:
        k = min(NEIGHBORS, len(landmarks))
        queries = unit(vectors)
        cosines, nearest = scan(
            lambda rows: queries @ landmarks[rows.start : rows.stop].T,
            len(queries),
            k,
            range(len(landmarks)),
        )
        weights = np.maximum(cosines, 1e-6)  # a term that points away is no guide
        weights /= weights.sum(axis=1, keepdims=True)
        return np.einsum("tk,tkd->td", weights, unknown[nearest])  # type: ignore[no-any-return]

    return estimate


def linear(known: Floats, unknown: Floats) -> Estimator:
    """One ridge regression for all terms. It makes no rare term a copy of a frequent one."""
    gram = (known.T @ known).astype(np.float64)
    # The second part keeps a fit on few shared terms near zero.
    ridge = 1e-3 * np.trace(gram) / len(gram) + np.trace(gram) / len(known)
    mapping = np.linalg.solve(gram + ridge * np.eye(len(gram)), known.T @ unknown).astype(
        np.float32
    )
    return lambda vectors: vectors @ mapping


def filled(sources: Sequence[Aligned], fit: Fit) -> Callable[[slice | Rows], Floats]:
    """Like `concatenate`, with each gap estimated from the sources that do hold the term."""
    patterns, everyone = holder_bits(sources), 2 ** len(sources) - 1
    shared = [
        source.take(np.flatnonzero(patterns == everyone)[:SHARED_TERMS]) for source in sources
    ]

    def split(parts: Sequence[Floats], pattern: int) -> tuple[list[Floats], list[Floats]]:
        """The parts that the pattern's sources hold, and the others."""
        known = [part for number, part in enumerate(parts) if pattern >> number & 1]
        return known, [part for number, part in enumerate(parts) if not pattern >> number & 1]

    @cache
    def estimator(pattern: int) -> Estimator:
        return fit(*map(np.hstack, split(shared, pattern)))

    def take(terms: slice | Rows) -> Floats:
        parts = [source.take(terms) for source in sources]
        for pattern in set(np.unique(patterns[terms]).tolist()) - {0, everyone}:
            rows, (known, unknown) = patterns[terms] == pattern, split(parts, pattern)
            estimates = estimator(pattern)(np.hstack([part[rows] for part in known]))
            for part in unknown:
                part[rows], estimates = np.hsplit(estimates, [part.shape[1]])
        return np.hstack(parts)

    return take
