"""uvicorn's HTTP protocol, with bounds on what it waits for, and fewer system calls."""

import asyncio
import re
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_LONGEST_URL = 32_768  # past the stated limit, so the gate still gets to refuse it in its own words
_LONGEST_HEAD = 1 << 22
# Java's client makes this offer with each request, and the parser would then drop its body.
_OFFER_OF_HTTP2 = re.compile(rb"(?i)\r\nupgrade: *h2c(?=\r\n)")
IDLE_SECONDS = 75  # longer than the usual proxy's, so that the proxy closes first


class BoundedProtocol(HttpToolsProtocol):
    """uvicorn on httptools would buffer a request's URL and headers, and await them, forever."""

    _head: int | None = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._gathering = _Gathering(transport)
        super().connection_made(self._gathering)  # type: ignore[arg-type]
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

    def on_response_complete(self) -> None:
        self._gathering.flush()
        super().on_response_complete()

    def _close_if_silent(self) -> None:
        self.timeout_keep_alive_task = self.loop.call_later(
            self.timeout_keep_alive, self.timeout_keep_alive_handler
        )


class _Gathering:
    """A transport that sends an answer's head and body in one packet, where uvicorn sends two."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._head = transport, b""
        self.is_closing = transport.is_closing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if self._head:
            self._transport.writelines((self._head, data))
            self._head = b""
        elif data.startswith(b"HTTP/1.1 200 "):
            self._head = data
        else:
            self._transport.write(data)

    def flush(self) -> None:
        """Send a head that no body followed."""
        if self._head and not self.is_closing():
            self.write(b"")

    def close(self) -> None:
        self.flush()
        self._transport.close()
