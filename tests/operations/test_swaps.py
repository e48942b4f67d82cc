"""A running server follows its data folder."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from app.store.folder import DataFolder
from tests.operations.support import (
    WORDS,
    edition,
    needs_proc,
    publish_edition,
    served,
    worker_clients,
    worker_processes,
)
from tests.support import serving, wait_until

SWAPS = 20


def wait_for(clients, **builds):
    wait_until(lambda: all(served(client) == builds for client in clients))


def nearest(number):
    """In one edition, the words nearest to the first, and their cosines, by brute force."""
    vectors = edition(number)
    matrix = np.array([vectors[word] / np.linalg.norm(vectors[word]) for word in WORDS])
    cosines = matrix @ matrix[0]
    order = np.argsort(-cosines)[1:4]
    return tuple(WORDS[row] for row in order), cosines[order]


def files_in(data, worker):
    """What a worker has mapped or open among the builds, deleted or not."""
    held = [*worker.memory_maps(grouped=False), *worker.open_files()]
    return [file.path for file in held if str(data / "builds") in file.path]


@pytest.mark.parametrize("workers", [1, 2])
def test_every_worker_follows_builds_rollbacks_defaults_and_removals(data, workers):
    folder = DataFolder(data)
    with serving(data, workers=workers) as server, worker_clients(server, workers) as clients:

        def answers(**query):
            return [client.get("/vector", params={"term": "w0", **query}) for client in clients]

        assert server.client.get("/health").status_code == 503
        assert "metaembed build" in answers()[0].json()["detail"]

        first = publish_edition(data, 0)
        wait_for(clients, test=first)
        original = [answer.content for answer in answers()]

        second, other = publish_edition(data, 1), publish_edition(data, 2, "other")
        wait_for(clients, test=second, other=other)
        assert all(answer.is_success and answer.content not in original for answer in answers())

        folder.rollback("test")
        wait_for(clients, test=first, other=other)
        assert [answer.content for answer in answers()] == original

        folder.set_default("other")
        wait_until(lambda: {answer.json()["space"] for answer in answers()} == {"other"})

        folder.remove("other")
        wait_for(clients, test=first)
        assert {answer.status_code for answer in answers(space="other")} == {404}
        assert [answer.content for answer in answers()] == original


@needs_proc
def test_swaps_under_load_fail_nothing_mix_nothing_and_leak_nothing(data):
    cosines = dict(map(nearest, range(SWAPS + 1)))
    build, stop = publish_edition(data, 0), threading.Event()

    def edition_of(result):
        """An answer's words name an edition, and its numbers must be of the same one."""
        words = tuple(hit["term"] for hit in result["neighbors"])
        found = [hit["similarity"] for hit in result["neighbors"]]
        assert found == pytest.approx(cosines[words], abs=1e-5)
        return words

    def load(client):
        """Stored, searched and failing queries. Returns the editions that answered."""
        seen = set()
        while not stop.wait(0.005):
            batch = client.post("/neighbors?k=3&exact=true", json={"queries": [{"term": "w0"}] * 9})
            single = client.get("/neighbors?term=w0&k=3")
            assert batch.status_code == single.status_code == 200
            assert client.get("/vector?term=absent").status_code == 404
            results = batch.json()["results"]
            assert len(set(map(edition_of, results))) == 1
            seen |= {edition_of(results[0]), edition_of(single.json())}
        return seen

    with (
        serving(data, workers=2) as server,
        worker_clients(server, 2) as probes,
        worker_clients(server, 2) as users,
        ThreadPoolExecutor() as pool,
    ):
        workers = worker_processes(server, 2)

        def holdings():
            return [(len(files_in(data, worker)), worker.num_fds()) for worker in workers]

        def memory():
            return np.array([worker.memory_full_info().uss for worker in workers])

        for user in users * 8:  # each of SQLite's connections maps the file on first use
            user.get("/vector?term=w0")
        held = holdings()
        loads = [pool.submit(load, user) for user in users]
        try:
            for number in range(1, SWAPS + 1):
                build = publish_edition(data, number)
                wait_for(probes, test=build)
                if number == 3:
                    warm = memory()
        finally:
            stop.set()

        assert all(len(future.result()) > SWAPS / 2 for future in loads)
        assert (memory() - warm).max() < 4e6
        wait_until(lambda: all(build in file for w in workers for file in files_in(data, w)))
        wait_until(lambda: (np.array(holdings()) <= held).all())
