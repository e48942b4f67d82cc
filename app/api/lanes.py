"""The threads that slow queries run on, so that the event loop stays free for quick ones."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import faiss
from starlette.exceptions import HTTPException

T = TypeVar("T")

_LARGEST_GROUP = 32


class Lane:
    def __init__(self, threads: int, capacity: int) -> None:
        self._pool = ThreadPoolExecutor(threads, initializer=step_back)
        self._room = capacity
        self._turns = asyncio.Semaphore(threads)
        self._gathering: dict[Hashable, tuple[list[Any], asyncio.Task[list[Any]]]] = {}

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold one place in the queue, or refuse the request."""
        if not self._room:
            raise HTTPException(429, "The server is busy. Try again.", {"Retry-After": "1"})
        self._room -= 1
        try:
            yield
        finally:
            self._room += 1

    async def run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._pool, work)

    async def share(self, key: Hashable, work: Callable[[list[Any]], list[T]], item: Any) -> T:
        """Run `work` once for all items of this key that gather while the threads are busy.

        A search in a batch reads its part of the index along with the others, in half the time.
        """
        if key not in self._gathering or len(self._gathering[key][0]) == _LARGEST_GROUP:
            items: list[Any] = []
            self._gathering[key] = items, asyncio.create_task(self._run_group(key, work, items))
        items, results = self._gathering[key]
        place = len(items)
        items.append(item)
        return (await asyncio.shield(results))[place]  # type: ignore[no-any-return]

    async def _run_group(
        self, key: Hashable, work: Callable[[list[Any]], list[T]], items: list[Any]
    ) -> list[T]:
        async with self._turns:
            if key in self._gathering and self._gathering[key][0] is items:
                del self._gathering[key]
            return await self.run(lambda: work(items))

    def close(self) -> None:
        self._pool.shutdown()


def step_back() -> None:
    """Make the calling thread use one core, and give that up whenever the event loop wants it."""
    faiss.omp_set_num_threads(1)
    if sys.platform == "linux":  # elsewhere a priority is the whole process's
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + 5)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
