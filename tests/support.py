"""Real files, builds and server processes for the tests."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import numpy as np

from app.settings import Settings
from app.space.queries import Scope
from app.space.space import Space
from app.store.build import Build
from app.store.folder import DataFolder
from builders.pipeline import build
from builders.recipes.model import Recipe
from tests.command import forked

COMMAND = str(Path(sys.executable).with_name("metaembed"))


def write_vectors(path, vectors):
    """A GloVe text file from a mapping, or pairs, of tokens and vectors. Returns its path."""
    pairs = vectors.items() if isinstance(vectors, dict) else vectors
    lines = (f"{token} {' '.join(map(str, vector))}\n" for token, vector in pairs)
    path.write_text("".join(lines), encoding="utf-8")
    return str(path)


def random_vectors(tokens, dimensions=8, seed=0):
    tokens = list(tokens)
    matrix = np.random.default_rng(seed).normal(size=(len(tokens), dimensions))
    return dict(zip(tokens, matrix.astype(np.float32), strict=True))


def publish(data, name="test", **recipe):
    """Build a recipe, given as its keys, in this process. Returns the open space."""
    settings = Settings(data=data, cache=data / "cache")
    build(Recipe.model_validate(recipe), name, settings)
    return open_space(data, name)


def publish_vectors(data, vectors, name="test", **recipe):
    data.mkdir(parents=True, exist_ok=True)
    file = write_vectors(data / f"{name}.txt", vectors)
    return publish(data, name, sources=[{"file": file}], **recipe)


def open_space(data, name):
    return Space(name, Build(DataFolder(data).current(name)))


def all_vectors(space):
    """Every row, by URI."""
    build = space.build
    rows = [row for row in range(space.manifest.rows) if row not in build.removed]
    pairs = zip(build.entries(rows), build.vectors(rows), strict=True)
    return {entry.term.uri: vector for entry, vector in pairs}


def names_of(space, rows):
    return [entry.term.name for entry in space.build.entries(rows)]


def nearest(space, text, **scope):
    (hits,) = space.search([space.near(*space.resolve([text]))], Scope(**scope))
    return [hit.term.name for hit in hits]


def similarity(space, a, b):
    return space.similarities(space.resolve([a, b]))[0]


def environment(**settings):
    return os.environ | {
        f"METAEMBED_{name.upper()}": str(value) for name, value in settings.items()
    }


def run(*arguments, check=True, cwd=None, **settings):
    """Run the command. Keyword arguments are settings, such as `data`."""
    result = forked(list(map(str, arguments)), environment(**settings), cwd)
    assert "Traceback" not in result.stderr, result.stderr
    assert not (check and result.returncode), result.stderr
    return result


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@dataclass
class Server:
    url: str
    client: httpx.Client
    process: subprocess.Popen
    log: Path

    def get(self, path, **parameters):
        """The JSON of an answer that must succeed."""
        response = self.client.get(path, params=parameters or None)
        assert response.status_code == 200, response.text
        return response.json()

    def post(self, path, **body):
        response = self.client.post(path, json=body)
        assert response.status_code == 200, response.text
        return response.json()


@contextmanager
def serving(data, **settings):
    """A real server on loopback. Keyword arguments are settings, such as `workers`."""
    port = free_port()
    url, log = f"http://127.0.0.1:{port}", data.with_name(f"server-{port}.log")
    env = environment(data=data, port=port, **settings)
    with (
        log.open("wb") as stream,
        subprocess.Popen([COMMAND, "serve"], env=env, stderr=stream) as process,
        httpx.Client(base_url=url, timeout=60, trust_env=False) as client,
    ):

        def answers():
            assert process.poll() is None, log.read_text()
            try:
                return client.get("/health")
            except httpx.TransportError:
                return None

        try:
            wait_until(answers)
            yield Server(url, client, process, log)
        finally:
            client.close()
            process.terminate()
