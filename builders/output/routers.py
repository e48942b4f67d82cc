"""The order in which a query tries the lists, learned from where sample queries' answers lie.

By their centroids alone, lists of doubted terms would come too early, and so would those that lie
along the few directions which most vectors share. This order scans a third less.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from app.arrays import Floats, Rows
from app.store.compressed import Compressed
from app.store.pool import Part

_ROWS_FOR_SPREAD = 20_000
_LEAST_VARIANCE = 0.2  # of the mean; a direction that holds next to nothing tells nothing
_OPENING = 170  # rows, which take as long to scan as a list takes to open


class Lists:
    """What is known of a compressed index's lists before any query."""

    def __init__(self, compressed: Compressed, part: Part) -> None:
        members = [compressed.members(number) for number in range(compressed.lists)]
        sizes = np.array(list(map(len, members)))
        rows, numbers = np.concatenate(members), np.arange(len(members)).repeat(sizes)
        self._first = part.segment.start
        self._homes = numbers[rows.argsort(kind="stable")].reshape(-1, 2)

        step = max(len(part.span) // _ROWS_FOR_SPREAD, 1)
        vectors = part.layer.matrix.read(np.arange(part.local.start, part.local.stop, step))
        variances, axes = np.linalg.eigh(vectors.T @ vectors)
        whitening = axes / np.maximum(variances / variances.mean(), _LEAST_VARIANCE) ** 0.5 @ axes.T
        centroids, lengths = compressed.centroids, part.layer.rows["length"][rows]
        confidence = np.bincount(numbers, lengths, len(sizes)) / np.maximum(sizes, 1)
        self._costs = np.log(sizes + _OPENING)

        # Each clue is an affine map, as the router is.
        self._clues = np.zeros((5, len(centroids) + 1, len(sizes)), np.float32)
        self._clues[:2, :-1] = centroids, whitening @ centroids
        self._clues[2:, -1] = vectors.mean(axis=0) @ centroids, confidence, self._costs

    def homes(self, rows: Rows) -> Rows:
        """The two lists of each row."""
        return self._homes[rows - self._first]

    def router(self, queries: Floats, answers: Rows) -> Floats:
        """Minus the log-odds that a list holds an answer, for each row that it costs to scan."""
        clues = queries @ self._clues[:, :-1] + self._clues[:, -1:]
        lines, homes = np.arange(len(queries))[:, None], self.homes(answers)
        likelier = clues[1][lines, homes[..., 0]] > clues[1][lines, homes[..., 1]]
        wanted = np.where(likelier, homes[..., 0], homes[..., 1])
        scales = clues.std(axis=(1, 2)) + 0.01
        clues /= scales[:, None, None]
        observed = clues[:, lines, wanted].mean(axis=(1, 2))

        def loss(weights: Floats) -> tuple[float, Floats]:
            odds = log_softmax(np.tensordot(weights.astype(np.float32), clues, 1), axis=1)
            expected = np.tensordot(clues, np.exp(odds)) / len(queries)
            return -odds[lines, wanted].mean(dtype=float), (expected - observed).astype(float)

        fit = minimize(loss, np.zeros(len(clues)), jac=True, method="L-BFGS-B", tol=1e-4)
        router = -np.tensordot(fit.x / scales, self._clues, 1).astype(np.float32)
        router[-1] += self._costs
        return router
