"""What people deploy today: gensim, or FAISS's HNSW, behind plain FastAPI routes."""

import os
from pathlib import Path
from typing import Any

from fastapi import FastAPI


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


def hnsw_app() -> FastAPI:
    import faiss

    app, vectors = FastAPI(), _keyed_vectors()
    index = faiss.read_index(str(Path(os.environ["PEER_FOLDER"]) / "hnsw.faiss"))

    def nearest(query: Any, left_out: set[str], k: int, depth: int) -> list[tuple[str, float]]:
        options = faiss.SearchParametersHNSW(efSearch=depth)
        scores, rows = index.search(query[None], k + len(left_out), params=options)
        found = zip((vectors.index_to_key[row] for row in rows[0]), scores[0].tolist(), strict=True)
        return [(term, score) for term, score in found if term not in left_out][:k]

    @app.get("/neighbors")
    def neighbors(term: str, depth: int, k: int = 10) -> Any:
        return {"neighbors": nearest(vectors[term], {term}, k, depth)}

    @app.get("/analogy")
    def analogy(a: str, b: str, c: str, depth: int, k: int = 10) -> Any:
        return {"answers": nearest(vectors[b] - vectors[a] + vectors[c], {a, b, c}, k, depth)}

    return app


def _keyed_vectors() -> Any:
    from gensim.models import KeyedVectors

    return KeyedVectors.load(str(Path(os.environ["PEER_FOLDER"]) / "vectors.kv"), mmap="r")
