"""What people deploy today: gensim, or an approximate index, behind plain FastAPI routes."""

import os
from pathlib import Path
from typing import Any

from fastapi import FastAPI

from app.arrays import Floats, unit
from benchmarks.speed.engines import ENGINES


def empty_app() -> FastAPI:
    """The ceiling: a route that does nothing."""
    app = FastAPI()

    @app.get("/empty")
    async def empty() -> dict[str, bool]:
        return {"ok": True}

    return app


def gensim_app() -> FastAPI:
    app, vectors = FastAPI(), _keyed_vectors()

    @app.get("/vector")
    def vector(term: str) -> Any:
        return {"term": term, "vector": vectors[term].tolist()}

    @app.get("/similarity")
    def similarity(a: str, b: str) -> Any:
        return {"similarity": float(vectors.similarity(a, b))}

    @app.get("/neighbors")
    def neighbors(term: str, k: int = 10) -> Any:
        return {"neighbors": vectors.most_similar(term, topn=k)}

    @app.get("/analogy")
    def analogy(a: str, b: str, c: str, k: int = 10) -> Any:
        return {"answers": vectors.most_similar([b, c], [a], topn=k)}

    return app


def engine_app() -> FastAPI:
    """These searches are short, and a route on the event loop serves them faster than a thread."""
    app, vectors, name = FastAPI(), _keyed_vectors(), os.environ["PEER_ENGINE"]
    engine = ENGINES[name](Path(os.environ["PEER_FOLDER"]) / name)

    def nearest(query: Floats, own: set[str], k: int, *setting: int) -> list[tuple[str, float]]:
        rows, scores = engine.search(query, k + len(own), *setting)
        found = zip(map(vectors.index_to_key.__getitem__, rows), scores.tolist(), strict=True)
        return [(term, score) for term, score in found if term not in own][:k]

    @app.get("/neighbors")
    async def neighbors(term: str, depth: int, rescored: int, k: int = 10) -> Any:
        return {"neighbors": nearest(vectors[term], {term}, k, depth, rescored)}

    @app.get("/analogy")
    async def analogy(a: str, b: str, c: str, depth: int, rescored: int, k: int = 10) -> Any:
        query = unit(vectors[b] - vectors[a] + vectors[c])
        return {"answers": nearest(query, {a, b, c}, k, depth, rescored)}

    return app


def prepare(folder: Path, names: list[str], vectors: Floats, scaled: Floats) -> None:
    """Give each peer its file, unless the folder holds it already."""
    from gensim.models import KeyedVectors

    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "vectors.kv").exists():
        keyed = KeyedVectors(vectors.shape[1])
        keyed.add_vectors(names, vectors)
        keyed.save(str(folder / "vectors.kv"))
    for name, engine in ENGINES.items():
        if not (folder / name).exists():
            engine.write(folder / name, scaled)


def _keyed_vectors() -> Any:
    from gensim.models import KeyedVectors

    return KeyedVectors.load(str(Path(os.environ["PEER_FOLDER"]) / "vectors.kv"), mmap="r")
