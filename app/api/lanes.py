"""The threads that slow queries run on, so that the event loop stays free for quick ones."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import faiss
from starlette.exceptions import HTTPException

T = TypeVar("T")
Group = dict[asyncio.Future[Any], Any]  # where each result goes, and its item

_LARGEST_GROUP = 32


class Lane:
    def __init__(self, threads: int, capacity: int) -> None:
        self._pool = ThreadPoolExecutor(threads, initializer=step_back)
        self._room = capacity
        self._turns = asyncio.Semaphore(threads)
        self._gathering: dict[Hashable, Group] = {}
        self._running: set[asyncio.Task[None]] = set()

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
        group = self._gathering.get(key)
        if group is None or len(group) == _LARGEST_GROUP:
            group = self._gathering[key] = {}
            task = asyncio.create_task(self._run_group(key, work, group))
            self._running.add(task)  # the loop holds its tasks weakly
            task.add_done_callback(self._running.remove)
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        group[result] = item
        return await result

    async def _run_group(
        self, key: Hashable, work: Callable[[list[Any]], list[T]], group: Group
    ) -> None:
        async with self._turns:
            if self._gathering.get(key) is group:
                del self._gathering[key]
            try:
                results = await self.run(lambda: work(list(group.values())))
            except Exception as error:
                for future in group:
                    if not future.cancelled():
                        future.set_exception(error)
                return
            for future, result in zip(group, results, strict=True):
                if not future.cancelled():
                    future.set_result(result)
                await asyncio.sleep(0)  # one at a time, so that quick requests get in between

    def close(self) -> None:
        self._pool.shutdown()


def step_back() -> None:
    """Make the calling thread use one core, and give that up whenever the event loop wants it."""
    faiss.omp_set_num_threads(1)
    if sys.platform == "linux":  # elsewhere a priority is the whole process's
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + 10)
        # Else the thread takes the core whenever it wakes, and keeps it for a whole time slice.
        with suppress(OSError):  # gVisor and musl refuse
            os.sched_setscheduler(thread, os.SCHED_BATCH, os.sched_param(0))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
