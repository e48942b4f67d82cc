"""Run the application under uvicorn."""

import asyncio
import logging
import multiprocessing
import os
import re
import signal
import socket
import tempfile
import threading
from contextlib import ExitStack
from multiprocessing.process import BaseProcess

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from app.api import logs
from app.errors import UserError
from app.settings import Settings

_LONGEST_URL = 32_768  # past the stated limit, so the gate still gets to refuse it in its own words
_LONGEST_HEAD = 1 << 22
# Java's client makes this offer with each request, and the parser would then drop its body.
_OFFER_OF_HTTP2 = re.compile(rb"(?i)\r\nupgrade: *h2c(?=\r\n)")
IDLE_SECONDS = 75  # longer than the usual proxy's, so that the proxy closes first


class BoundedProtocol(HttpToolsProtocol):
    """uvicorn on httptools would buffer a request's URL and headers, and await them, forever."""

    _head: int | None = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._close_if_silent()

    def data_received(self, data: bytes) -> None:
        if self._head is not None:
            self._head += len(data)
            if self._head > _LONGEST_HEAD:
                return self.send_400_response("The request's headers are too long.")
            if b"h2c" in data:
                data = _OFFER_OF_HTTP2.sub(b"", data, count=1)
        super().data_received(data)
        if not self.cycle or self.cycle.response_complete:
            self._close_if_silent()
        return None

    def on_url(self, url: bytes) -> None:
        self.url = (self.url + url)[:_LONGEST_URL]

    def on_headers_complete(self) -> None:
        self._head = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head = 0
        super().on_message_complete()

    def _close_if_silent(self) -> None:
        self.timeout_keep_alive_task = self.loop.call_later(
            self.timeout_keep_alive, self.timeout_keep_alive_handler
        )


def serve(settings: Settings) -> None:
    _check_address(settings.host, settings.port)
    # Workers are new processes, which read their settings from the environment.
    os.environ["METAEMBED_DATA"] = str(settings.data)
    os.environ["METAEMBED_WORKERS"] = str(settings.workers)
    # Requests run side by side, so each takes one core.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with ExitStack() as on_exit:
        if settings.workers > 1:
            counts = on_exit.enter_context(tempfile.TemporaryDirectory(prefix="metaembed-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = counts
        uvicorn.run(
            f"{__name__}:worker",
            factory=True,
            host=settings.host,
            port=settings.port,
            workers=settings.workers,
            http=BoundedProtocol,
            ws="none",
            log_config=logs.CONFIG,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=IDLE_SECONDS,
            timeout_worker_healthcheck=30,  # on a busy machine, a slow start is not a hang
            timeout_graceful_shutdown=30,
        )


def worker() -> ASGIApp:
    """What each serving process runs."""
    from app.api.factory import create_app  # only now, as it reads the environment set above

    logging.captureWarnings(True)
    if supervisor := multiprocessing.parent_process():
        threading.Thread(target=_stop_with, args=[supervisor], daemon=True).start()
    return create_app()


def _stop_with(supervisor: BaseProcess) -> None:
    """The workers of a killed supervisor would keep the port from its successor."""
    supervisor.join()
    signal.raise_signal(signal.SIGTERM)


def _check_address(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host} port {port}: {error.strerror}. "
            "Choose another --host or --port."
        ) from error
