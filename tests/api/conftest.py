from base64 import b64decode

import numpy as np
import pytest

from app.arrays import blocks
from tests.api.oracle import Served, keyed
from tests.api.spaces import ENGLISH, KEYS, publish_small_spaces
from tests.support import serving


@pytest.fixture(scope="session")
def small_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small") / "data"
    publish_small_spaces(folder)
    return folder


@pytest.fixture(scope="session")
def server(small_data):
    """Serves `words`, which is the default, `keys`, `lemmas` and `graph`."""
    with serving(small_data) as server:
        yield server


@pytest.fixture(scope="session")
def words(server):
    return Served(server, "words", keyed(ENGLISH))


@pytest.fixture(scope="session")
def keys(server):
    return Served(server, "keys", keyed(KEYS))


@pytest.fixture(scope="session")
def real(starter_server, starter):
    """The starter, with each row as /vector gives it."""
    entries = starter.build.entries(starter.build.by_frequency("en").tolist())
    vectors = {}
    for block in blocks(len(entries)):
        queries = [{"term": entry.term.uri} for entry in entries[block]]
        for result in starter_server.post("/vector", queries=queries, encoding="base64")["results"]:
            vectors[result["query"]["term"]] = np.frombuffer(b64decode(result["vector"]), "<f4")
    assert len(vectors) == len(entries)
    confidence = {e.term.name: starter.build.rows["confidence"].item(e.row) / 100 for e in entries}
    hidden = frozenset(e.term.name for e in entries if starter.is_offensive(e.term))
    return Served(starter_server, "starter", keyed(vectors), confidence, hidden, exact=True)


@pytest.fixture(params=["words", "real"])
def served(request):
    """A small space and then the starter."""
    return request.getfixturevalue(request.param)
