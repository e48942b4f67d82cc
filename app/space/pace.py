"""Lets a caller that must not block try a query anyway, and learn in time that it is a slow one.

Most queries take microseconds, less than a hop to another thread. Queries change nothing, so a slow
one can simply be asked again from a thread that may wait.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_hurried = ContextVar("hurried", default=False)


class WouldBlock(Exception):
    pass


def without_blocking(query: Callable[[], T]) -> T:
    """Run `query`, or raise WouldBlock where it comes to slow work."""
    token = _hurried.set(True)
    try:
        return query()
    finally:
        _hurried.reset(token)


def may_block() -> None:
    """Call this ahead of work that can take a millisecond."""
    if _hurried.get():
        raise WouldBlock
