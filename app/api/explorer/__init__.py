"""The explorer: one static page at `/`, which calls the routes as any client does."""

from fastapi import FastAPI


def mount(app: FastAPI) -> None: ...
