"""What the answers are compared with: gensim, and plain arithmetic."""

import warnings
from dataclasses import dataclass, field

import numpy as np
import pytest
from gensim.models import KeyedVectors

from tests.support import Server

TOLERANCE = 2e-5


def keyed(vectors):
    """A mapping of names to vectors, made unit length, as gensim holds it."""
    matrix = np.array(list(vectors.values()), np.float32)
    model = KeyedVectors(matrix.shape[1])
    model.add_vectors(list(vectors), matrix / np.linalg.norm(matrix, axis=1, keepdims=True))
    return model


def unit(vector):
    return vector / np.linalg.norm(vector)


def close_to(expected):
    return pytest.approx(expected, abs=TOLERANCE)


def names(hits):
    return [hit["term"] for hit in hits]


def assert_best(hits, ranking, k, by="score"):
    """`hits` are the first `k` of a whole `ranking` of names and scores, up to near ties."""
    scores = [hit[by] for hit in hits]
    score_of = dict(ranking)
    assert len(set(names(hits))) == len(hits)
    for expected in ([score for _, score in ranking[:k]], [score_of[n] for n in names(hits)]):
        np.testing.assert_allclose(scores, expected, rtol=1e-4, atol=TOLERANCE)


def assert_problem(response, status, naming=""):
    assert response.status_code == status, response.text[:300]
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert problem["status"] == status
    assert naming in problem["detail"]
    return problem


@dataclass
class Served:
    """One space of a server, and gensim's copy of the terms that its results are drawn from."""

    server: Server
    name: str
    model: KeyedVectors
    confidence: dict = field(default_factory=dict)  # 1 where it is left out
    hidden: frozenset = frozenset()
    exact: bool = False  # for a space so large that a search may miss a term

    def get(self, path, **parameters):
        return self.server.get(path, **self._defaults(path) | parameters)

    def post(self, path, **body):
        return self.server.post(path, **self._defaults(path) | body)

    def _defaults(self, path):
        is_exact = self.exact and path in ("/neighbors", "/analogy")
        return {"space": self.name} | ({"exact": True} if is_exact else {})

    def ask(self, path, **parameters):
        """The response to a GET that may fail."""
        return self.server.client.get(path, params={"space": self.name, **parameters})

    def neighbors(self, **parameters):
        return self.get("/neighbors", **parameters)["neighbors"]

    @property
    def origin(self):
        (build,) = (
            s["build"] for s in self.server.get("/spaces")["spaces"] if s["name"] == self.name
        )
        return {"space": self.name, "build": build}

    def similar(self, *positive, **options):
        """gensim's whole ranking, without the hidden terms."""
        ranking = self.model.most_similar(list(positive), topn=len(self.model), **options)
        return [pair for pair in ranking if pair[0] not in self.hidden]

    def scored(self, ranking):
        pairs = (
            (n, value * self.confidence.get(n, 1)) for n, value in ranking if n not in self.hidden
        )
        return sorted(pairs, key=lambda pair: -pair[1])

    def ranking(self, *positive, **options):
        return self.scored(self.similar(*positive, **options))

    def cosmul_ranking(self, a, b, c, count=None):
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # gensim's own
            return self.model.most_similar_cosmul([b, c], [a], count or len(self.model))

    def sample(self, count):
        """Terms from all over the vocabulary, the same on every run."""
        shown = [name for name in self.model.index_to_key if name not in self.hidden]
        return np.random.default_rng(0).choice(shown, count).tolist()
