"""Requests past a limit get a quick 4xx, and the server goes on."""

import asyncio
import json

import pytest
import uvicorn

from app.api import limits
from app.api.protocol import BoundedProtocol
from app.terms import LONGEST_TERM
from tests.operations.support import connect, read_status


def batch(size):
    return [{"term": "w0"}] * size


def send_raw(server, request):
    with connect(server) as connection:
        connection.sendall(request)
        return read_status(connection)


@pytest.mark.parametrize(
    ("limit", "fields"),
    [
        (limits.K, lambda k: {"queries": batch(1), "k": k}),
        (limits.BATCH, lambda size: {"queries": batch(size), "k": 1}),
        (limits.RESULTS_IN_REQUEST // 1000, lambda size: {"queries": batch(size), "k": 1000}),
        (limits.CANDIDATES, lambda size: {"queries": batch(1), "candidates": ["w1"] * size}),
    ],
    ids=["k", "batch", "results", "candidates"],
)
def test_a_limit_is_allowed_and_one_more_is_refused_by_name(plain_server, limit, fields):
    allowed = plain_server.client.post("/neighbors", json=fields(limit))
    refused = plain_server.client.post("/neighbors", json=fields(limit + 1))

    assert (allowed.status_code, refused.status_code) == (200, 422)
    assert str(limit) in refused.json()["detail"].replace(",", "")


def test_a_term_past_the_limit_is_refused(plain_server):
    def status(length):
        return plain_server.client.get("/vector", params={"term": "x" * length}).status_code

    assert (status(LONGEST_TERM), status(LONGEST_TERM + 1)) == (404, 422)


@pytest.mark.parametrize(
    ("length", "status"), [(limits.URL_BYTES, 200), (limits.URL_BYTES + 2, 414), (1_000_000, 414)]
)
def test_the_length_of_a_url_is_limited(plain_server, length, status):
    url = b"/vector?term=w0".ljust(length, b"&")

    assert send_raw(plain_server, b"GET %s HTTP/1.1\r\nHost: test\r\n\r\n" % url) == status


def test_endless_headers_end_the_connection(plain_server):
    with connect(plain_server) as connection, pytest.raises(ConnectionError):
        connection.sendall(b"GET /health HTTP/1.1\r\n")
        for _ in range(1_000):
            connection.sendall(b"Padding: %s\r\n" % (b"x" * 65_536))

    assert plain_server.get("/health")["status"] == "ok"


@pytest.mark.parametrize("length", [limits.BODY_BYTES + 1, 10**18])
def test_a_body_declared_too_large_is_refused_unread(plain_server, length):
    head = b"POST /vector HTTP/1.1\r\nHost: test\r\nContent-Length: %d\r\n\r\n" % length

    assert send_raw(plain_server, head) == 413


@pytest.mark.parametrize(("excess", "status"), [(0, 200), (1, 413)])
def test_a_body_of_undeclared_size_is_counted(plain_server, excess, status):
    body = json.dumps({"queries": batch(1)}).encode().ljust(limits.BODY_BYTES + excess)

    assert plain_server.client.post("/vector", content=iter([body])).status_code == status


def test_an_offer_to_upgrade_to_http2_loses_no_body(plain_server):
    offer = {
        "Connection": "Upgrade, HTTP2-Settings",
        "Upgrade": "h2c",
        "HTTP2-Settings": "AAEAAEAA",
    }
    response = plain_server.client.post("/vector", json={"queries": batch(1)}, headers=offer)
    assert response.json() == plain_server.post("/vector", queries=batch(1))


def test_a_head_without_a_body_is_sent(plain_server):
    head, get = (plain_server.client.request(m, "/vector?term=w0") for m in ("HEAD", "GET"))
    assert (head.status_code, int(head.headers["content-length"])) == (200, len(get.content))


def test_a_body_of_countless_keys_is_refused_without_listing_them(plain_server):
    response = plain_server.client.post("/vector", json=dict.fromkeys(map(str, range(1000))))
    assert (response.status_code, "1,000 keys" in response.json()["detail"]) == (422, True)


def test_bytes_that_are_not_http_get_a_400(plain_server):
    assert send_raw(plain_server, b"\x16\x03\x01\x02\x00\x01\r\n\r\n") == 400


@pytest.mark.parametrize("sent", [b"", b"GET /health HTTP/1.1\r\nHo"])
def test_a_connection_that_falls_silent_is_closed(sent):
    """The protocol alone, since a whole server would wait for over a minute."""

    async def received():
        config = uvicorn.Config(print, timeout_keep_alive=0.2, log_config=None, ws="none")
        state = uvicorn.server.ServerState()
        async with await asyncio.get_running_loop().create_server(
            lambda: BoundedProtocol(config, state, {}), "127.0.0.1"
        ) as listener:
            reader, writer = await asyncio.open_connection(*listener.sockets[0].getsockname())
            writer.write(sent)
            try:
                return await asyncio.wait_for(reader.read(), 20)
            finally:
                writer.close()

    assert asyncio.run(received()) == b""
