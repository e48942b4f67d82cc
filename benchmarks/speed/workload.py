"""Random queries of one space, and a judge of their results by brute force."""

from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import urlencode

import faiss
import httpx
import numpy as np

from app.arrays import Floats, Rows, unit
from app.store.build import Build
from app.store.folder import DataFolder
from benchmarks.speed.processes import Server

K = 10
Judge = Callable[[Sequence[Sequence[int]]], float]


class Workload:
    """A query is the places of its terms among those that results are drawn from."""

    def __init__(self, data: Path, space: str) -> None:
        self.data, self.space = data, space
        self.build = build = Build(DataFolder(data).current(space))
        self.rows = rows = build.by_frequency(build.manifest.lang)
        self.names = [term.name for term, _ in build.names(rows.tolist())]
        self.vectors = build.vectors(rows)
        # What lists are ordered by is the dot product with these.
        self.scaled = self.vectors * (build.rows["confidence"][rows, None] / np.float32(100))
        self._random = np.random.default_rng(2027)

    def draw(self, terms: int, count: int = 100_000, among: int | None = None) -> Rows:
        return self._random.integers(len(self.names[:among]), size=(count, terms))

    def paths(self, route: str, queries: Rows, **options: object) -> list[str]:
        keys = ["term"] if queries.shape[1] == 1 else "abc"
        named = ({k: self.names[r] for k, r in zip(keys, query, strict=False)} for query in queries)
        return [f"{route}?{urlencode({'space': self.space} | query | options)}" for query in named]

    def directions(self, queries: Rows) -> Floats:
        signs = np.array([1] if queries.shape[1] == 1 else [-1, 1, 1], np.float32)
        return unit(signs @ self.vectors[queries])

    def judge(self, queries: Rows) -> Judge:
        """From results to their recall. Right is as good as the tenth best, to half precision."""
        directions = self.directions(queries)
        scores, rows = faiss.knn(directions, self.scaled, K + 3, faiss.METRIC_INNER_PRODUCT)
        bars = [s[~np.isin(r, q)][K - 1] for s, r, q in zip(scores, rows, queries, strict=True)]

        def recall(results: Sequence[Sequence[int]]) -> float:
            right = 0
            for found, own, direction, bar in zip(results, queries, directions, bars, strict=True):
                others = [place for place in found if place not in own][:K]
                right += int(np.sum(self.scaled[others] @ direction >= bar - 0.0001))
            return right / (K * len(queries))

        return recall

    def answers(self, server: Server, route: str, queries: Rows) -> list[list[int]]:
        places = {name: place for place, name in enumerate(self.names)}
        with httpx.Client(base_url=server.url, trust_env=False) as client:
            paths = self.paths(route, queries, offensive=True)  # brute force hides nothing
            bodies = [client.get(path).json() for path in paths]
        return [[places[hit["term"]] for hit in b.get("neighbors") or b["answers"]] for b in bodies]
