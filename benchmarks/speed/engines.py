"""The fastest approximate indexes that Python users have. `make bench` installs them if it can."""

from collections.abc import Sequence
from importlib.util import find_spec
from math import isqrt
from pathlib import Path
from typing import Protocol

from app.arrays import Floats, Rows


class Engine(Protocol):
    package: str
    deepest: int  # the depth that a search needs is looked for below this
    rescored: Sequence[int]  # and for each of these numbers of candidates

    def __init__(self, path: Path) -> None: ...

    @staticmethod
    def write(path: Path, vectors: Floats) -> None: ...

    def search(self, query: Floats, k: int, depth: int, rescored: int) -> tuple[Rows, Floats]: ...


class ScaNN:
    package = "scann"
    rescored: Sequence[int] = (100, 160, 250, 400, 640)

    def __init__(self, path: Path) -> None:
        from scann import scann_ops_pybind

        self._searcher = scann_ops_pybind.load_searcher(str(path))
        self.deepest = isqrt(3 * self._searcher.size())

    @staticmethod
    def write(path: Path, vectors: Floats) -> None:
        from scann import scann_ops_pybind

        builder = scann_ops_pybind.builder(vectors, 10, "dot_product")
        builder.tree(
            isqrt(3 * len(vectors)), 100, spherical=True, quantize_centroids=True, soar_lambda=1.5
        )
        builder.score_ah(2, anisotropic_quantization_threshold=0.2).reorder(100)
        searcher = builder.build()
        path.mkdir()
        searcher.serialize(str(path), relative_path=True)

    def search(self, query: Floats, k: int, depth: int, rescored: int) -> tuple[Rows, Floats]:
        return self._searcher.search(query, k, rescored, depth)  # type: ignore[no-any-return]


class SymphonyQG:
    package = "rabitqlib"
    deepest = 8_000
    rescored: Sequence[int] = (0,)  # it scores each term that it visits

    def __init__(self, path: Path) -> None:
        from rabitqlib import SymqgIndex

        self._index = SymqgIndex.load(path)

    @staticmethod
    def write(path: Path, vectors: Floats) -> None:
        from rabitqlib import SymqgIndex

        index = SymqgIndex(vectors.shape[1], max_degree=64, metric="ip", seed=0)
        index.add(vectors)
        index.save(path)

    def search(self, query: Floats, k: int, depth: int, rescored: int) -> tuple[Rows, Floats]:
        rows, distances = self._index.search(query[None], k, max(depth, k), num_threads=1)
        return rows[0], 1 - distances[0]


_ALL: list[type[Engine]] = [ScaNN, SymphonyQG]
ENGINES = {engine.__name__: engine for engine in _ALL if find_spec(engine.package)}
