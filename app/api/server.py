"""Run the application under uvicorn."""

import os
import socket
import tempfile
from contextlib import ExitStack

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from app.api import logs
from app.errors import UserError
from app.settings import Settings

_LONGEST_URL = 32_768  # past the stated limit, so the gate still gets to refuse it in its own words
_LONGEST_HEAD = 1 << 22


class BoundedProtocol(HttpToolsProtocol):
    """uvicorn on httptools would buffer a request's URL and headers without end."""

    _head: int | None = 0

    def data_received(self, data: bytes) -> None:
        if self._head is not None:
            self._head += len(data)
            if self._head > _LONGEST_HEAD:
                return self.send_400_response("The request's headers are too long.")
        return super().data_received(data)

    def on_url(self, url: bytes) -> None:
        self.url = (self.url + url)[:_LONGEST_URL]

    def on_headers_complete(self) -> None:
        self._head = None
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._head = 0
        super().on_message_complete()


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
            "app.api.factory:create_app",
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
            timeout_keep_alive=75,  # longer than the usual proxy's, so the proxy closes first
            timeout_graceful_shutdown=30,
        )


def _check_address(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Choose another --host or --port."
        ) from error
