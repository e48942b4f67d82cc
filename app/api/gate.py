"""What every request passes: the path prefix, the URL limit, the API key, metrics and the log."""

import logging
import secrets
import time
from collections.abc import Iterable
from http import HTTPMethod

from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.api import limits, problems
from app.api.metrics import Metrics
from app.api.routing import Resource
from app.settings import Settings

log = logging.getLogger("metaembed")

# What a browser or a probe must fetch before it can present a key. None of it holds terms.
_OPEN_PATHS = {"/", "/health", "/docs", "/openapi.json"}
_OPEN_FOLDERS = ("/explorer/", "/static-offline-docs/")
_METHODS = set(map(str, HTTPMethod))


class Gate:
    def __init__(
        self, app: ASGIApp, resources: Iterable[Resource], settings: Settings, metrics: Metrics
    ) -> None:
        # Queries skip FastAPI's middleware and router, which take a third of a lookup's time.
        self._shortcuts = {
            (method, settings.root_path + resource.path): resource
            for resource in resources
            for method in resource.endpoints
            if "{" not in resource.path
        }
        self._app, self._metrics = app, metrics
        self._prefix, self._logged = settings.root_path, settings.access_log
        self._key = settings.api_key.get_secret_value().encode() if settings.api_key else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def send_and_note(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        if self._prefix:  # a proxy may strip the prefix or pass it on
            scope["root_path"] = self._prefix
            if not f"{scope['path']}/".startswith(f"{self._prefix}/"):
                scope["path"] = self._prefix + scope["path"]
        try:
            if refusal := self._refusal(scope):
                await problems.response(scope, refusal)(scope, receive, send_and_note)
            elif resource := self._shortcuts.get((scope["method"], scope["path"])):
                scope["endpoint"], scope["path_params"] = resource, {}
                await resource(scope, receive, send_and_note)
            else:
                await self._app(scope, receive, send_and_note)
        finally:
            self._record(scope, status, time.perf_counter() - started)

    def _refusal(self, scope: Scope) -> HTTPException | None:
        if len(scope["raw_path"]) + len(scope["query_string"]) > limits.URL_BYTES:
            return HTTPException(414, f"A URL is at most {limits.URL_BYTES:,} bytes. Use POST.")
        if not self._key:
            return None
        path = scope["path"].removeprefix(self._prefix) or "/"
        scheme, _, key = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
        if path in _OPEN_PATHS or path.startswith(_OPEN_FOLDERS):
            return None
        if scheme.lower() == b"bearer" and secrets.compare_digest(key.strip(), self._key):
            return None
        advice = "Send the API key in the header `Authorization: Bearer KEY`."
        return HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in _METHODS else "other"
        # FastAPI's routes leave themselves in the scope; plain ones leave only their endpoint.
        route = getattr(scope.get("route") or scope.get("endpoint"), "path", "other")
        self._metrics.timer(method, route, status).observe(seconds)
        if self._logged:
            fields = {
                "method": method,
                "route": route,
                "status": status,
                "ms": round(seconds * 1e3, 2),
            }
            log.info("request", extra=fields)
