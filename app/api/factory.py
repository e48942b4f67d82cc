"""The application factory."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI
from fastapi.middleware.asyncexitstack import AsyncExitStackMiddleware
from fastapi.routing import APIRoute
from fastapi_offline import FastAPIOffline
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from app import RELEASE
from app.api import explorer, openapi
from app.api.access import Access
from app.api.routes import conceptnet, openai, search, similarity, status, terms, vectors
from app.api.service import Service
from app.settings import Settings

_FAMILIES = vectors, similarity, search, terms, conceptnet, openai, status


def create_app(settings: Settings | None = None) -> ASGIApp:
    settings = settings or Settings()
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        stop = threading.Event()
        threading.Thread(
            target=service.spaces.watch, args=[stop], name="watch", daemon=True
        ).start()
        yield
        stop.set()

    # Routes are tried in turn, so they are one flat list, with the quick ones first.
    routes = [route for family in _FAMILIES for route in family.router.routes]
    app = FastAPIOffline(
        title="metaembed",
        summary="Word vectors, similarities, neighbours and analogies from meta-embeddings.",
        version=RELEASE,
        routes=sorted(routes, key=lambda route: "POST" in getattr(route, "methods", ())),
        redoc_url=None,
        swagger_ui_parameters={"tryItOutEnabled": True, "validatorUrl": None},
        lifespan=lifespan,
        redirect_slashes=False,
    )
    explorer.mount(app)
    app.openapi = openapi.Document(app, service)  # type: ignore[method-assign]
    # `Access` answers every error, so it calls the router without FastAPI's five middlewares.
    for route in app.routes:
        if type(route) is APIRoute:  # the dependency solver needs this one
            route.app = AsyncExitStackMiddleware(route.app)
    if not settings.cors_origins:
        return Access(app, service)
    return CORSMiddleware(
        Access(app, service),
        allow_origins=settings.cors_origins,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        expose_headers=["ETag", "Retry-After"],
    )
