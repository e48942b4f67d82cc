"""Overload, slow searches, and the start and end of the server's processes."""

import select
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from tests.operations.support import (
    STARTED,
    current,
    is_listening,
    log_entries,
    needs_proc,
    read_status,
    request_in_hand,
    worker_clients,
    worker_processes,
)
from tests.support import run, serving, wait_until

ONE = [{"term": "w0"}]
SEARCH = "/neighbors?term=w500"


def test_a_full_queue_gives_429_while_health_and_lookups_answer(indexed_data):
    with serving(indexed_data, max_queue=1) as server:
        with request_in_hand(server, "/vector", queries=ONE):
            refused = server.client.get(SEARCH)

            assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")
            assert server.client.post("/vector", json={"queries": ONE}).status_code == 429
            assert server.client.head("/health").status_code == 200
            assert server.get("/vector", term="w0")["query"]["term"] == "w0"

        wait_until(
            lambda: server.client.get(SEARCH).is_success
        )  # a client that left holds no place

        def ask(_):
            return server.client.post("/neighbors?k=1000", json={"queries": ONE * 20}).status_code

        with ThreadPoolExecutor(8) as pool:
            assert Counter(pool.map(ask, range(64))).keys() == {200, 429}
        assert server.client.get(SEARCH).is_success


def test_a_long_search_holds_up_no_other_request(plain_server):
    queries = [{"a": "w1", "b": "w2", "c": f"w{number + 3}"} for number in range(4_000)]
    fields = {"queries": queries, "method": "cosmul", "exact": True, "k": 60}

    with request_in_hand(plain_server, "/analogy", **fields) as (connection, body):
        connection.sendall(body)
        for _ in range(5):
            plain_server.get(SEARCH)
            plain_server.get("/health")

        assert not select.select([connection], [], [], 0)[0], "the long search came back first"
        assert read_status(connection) == 200


@pytest.mark.parametrize("workers", [1, 2])
def test_sigterm_finishes_the_requests_in_hand(indexed_data, workers):
    with serving(indexed_data, workers=workers) as server:
        processes = worker_processes(server, workers)
        with request_in_hand(server, "/neighbors", queries=ONE) as (connection, body):
            server.process.terminate()
            wait_until(lambda: server.log.read_text().count("Shutting down") == workers)
            connection.sendall(body)

            assert read_status(connection) == 200
        server.process.wait(20)
        assert not any(process.is_running() for process in processes)


def test_a_dead_worker_is_replaced_and_none_outlives_the_supervisor(indexed_data):
    with serving(indexed_data, workers=2) as server:
        worker_processes(server, 2)[0].kill()
        wait_until(lambda: len(log_entries(server, STARTED)) == 3, 60)
        workers = psutil.Process(server.process.pid).children()
        try:
            server.process.kill()
            wait_until(lambda: not is_listening(server))
        finally:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.kill()


def test_a_port_in_use_gives_a_message(plain_server, indexed_data):
    port = plain_server.url.rpartition(":")[2]

    failed = run("serve", "--port", port, data=indexed_data, check=False)

    assert f"Cannot listen on 127.0.0.1 port {port}" in failed.stderr


@needs_proc
def test_workers_share_the_mapped_files(indexed_data):
    build = current(indexed_data)
    with serving(indexed_data, workers=2) as server, worker_clients(server, 2) as clients:
        for client in clients:
            for path in SEARCH, f"{SEARCH}&exact=true", "/neighbors?term=w0":
                assert client.get(path).is_success

        for worker in worker_processes(server, 2):
            maps = {mapped.path: mapped for mapped in worker.memory_maps()}
            for path in set(build.iterdir()) - {build / "manifest.json"}:
                assert maps[str(path)].anonymous == 0
                assert 0 < maps[str(path)].pss < maps[str(path)].rss
            vectors = maps[str(build / "index.faiss")]
            assert (
                vectors.shared_clean + vectors.shared_dirty
                >= (build / "index.faiss").stat().st_size
            )
