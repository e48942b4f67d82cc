"""How a plain function of a space and a query becomes a route.

FastAPI documents each route from the function's annotations (see openapi.py). Serving skips its
dependency solver, which costs several times what a lookup does: one pydantic call takes the
request in, and one orjson call gives the answer out.
"""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_origin, get_type_hints
from urllib.parse import unquote_plus

import orjson
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from app import RELEASE
from app.api import limits
from app.api.lanes import Lane
from app.space.errors import BadQuery
from app.space.live import LiveSpaces
from app.space.pace import WouldBlock, without_blocking
from app.space.space import Space

Function = TypeVar("Function", bound=Callable[..., Any])
Headers = list[tuple[bytes, bytes]]

_SMALL_BODY = 2_048  # a larger one waits in the lane for bulk work


class Endpoint:
    """`function(space, query, **path)`, on one method of one path."""

    def __init__(self, method: str, path: str, tag: str, function: Callable[..., Any]) -> None:
        self.method, self.path, self.tag, self.function = method, path, tag, function
        hints = get_type_hints(function)
        self.model, self.answer = hints["query"], hints["return"]
        fields = self.model.model_fields
        self._lists = {name for name in fields if get_origin(fields[name].annotation) is list}

    def parameters(self, query_string: bytes) -> dict[str, Any]:
        found: dict[str, Any] = {}
        try:
            for pair in filter(None, query_string.decode().split("&")):
                name, _, value = pair.partition("=")
                if "%" in pair or "+" in pair:
                    name, value = (unquote_plus(part, errors="strict") for part in (name, value))
                if name in self._lists:
                    found.setdefault(name, []).append(value)
                elif found.setdefault(name, value) != value:
                    raise BadQuery(f"{name[:40]}: Give this once. To ask for several, use POST.")
        except UnicodeDecodeError as error:
            raise BadQuery("The query string is not percent-encoded UTF-8.") from error
        return found


class Routes(list[Endpoint]):
    def __init__(self, tag: str) -> None:
        self._tag = tag

    def get(self, path: str) -> Callable[[Function], Function]:
        return self._adding("GET", path)

    def post(self, path: str) -> Callable[[Function], Function]:
        return self._adding("POST", path)

    def _adding(self, method: str, path: str) -> Callable[[Function], Function]:
        def add(function: Function) -> Function:
            self.append(Endpoint(method, path, self._tag, function))
            return function

        return add


@dataclass
class Resource:
    """The ASGI application behind one path."""

    path: str
    endpoints: dict[str, Endpoint]
    spaces: LiveSpaces
    single: Lane
    bulk: Lane
    cache_control: bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers: Headers
        if scope["method"] == "POST":
            status, headers, body = 200, [], await self._post(Request(scope, receive))
        else:
            status, headers, body = await self._get(scope)
        if body:
            headers += (
                (b"content-type", b"application/json"),
                (b"content-length", b"%d" % len(body)),
            )
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    async def _get(self, scope: Scope) -> tuple[int, Headers, bytes]:
        endpoint = self.endpoints["GET"]
        query = endpoint.model.model_validate(endpoint.parameters(scope["query_string"]))
        space = self.spaces.now.get(query.space)
        # A build never changes, so its id stands for every answer from it.
        etag = f'"{space.build.id}-{RELEASE}"'.encode()
        headers = [(b"etag", etag), (b"cache-control", self.cache_control)]
        for name, value in scope["headers"]:
            if name == b"if-none-match" and etag in value:
                return 304, headers, b""

        def answer() -> bytes:
            return _answer(endpoint, space, query, scope)

        try:
            return 200, headers, without_blocking(answer)
        except WouldBlock:
            lane = self.bulk if getattr(query, "exact", False) else self.single
        with lane.place():
            return 200, headers, await lane.run(answer)

    async def _post(self, request: Request) -> bytes:
        endpoint = self.endpoints["POST"]
        declared = int(request.headers.get("content-length", limits.BODY_BYTES))
        _check_size(declared)
        lane = self.single if declared <= _SMALL_BODY else self.bulk

        def answer() -> bytes:
            try:
                fields = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
            except orjson.JSONDecodeError as error:
                raise BadQuery(f"The body is not JSON: {error}.") from error
            if isinstance(fields, dict):
                fields = endpoint.parameters(request.scope["query_string"]) | fields
            query = endpoint.model.model_validate(fields)
            return _answer(endpoint, self.spaces.now.get(query.space), query, request.scope)

        with lane.place():  # taken before the body is read, so waiting bodies are bounded too
            body = await _read(request)
            return await lane.run(answer)


def _answer(endpoint: Endpoint, space: Space, query: object, scope: Scope) -> bytes:
    answer = endpoint.function(space, query, **scope["path_params"])
    return orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY)


async def _read(request: Request) -> bytearray:
    body = bytearray()
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                _check_size(len(body))
    except (TimeoutError, ClientDisconnect) as error:
        raise HTTPException(408, f"The body did not arrive in {limits.BODY_SECONDS} s.") from error
    return body


def _check_size(size: int) -> None:
    if size > limits.BODY_BYTES:
        raise HTTPException(413, f"A body is at most {limits.BODY_BYTES:,} bytes. Split it up.")
