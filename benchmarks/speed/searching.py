"""Searches beside ScaNN and SymphonyQG: behind HTTP, and one at a time in the process."""

import time
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from app.arrays import Floats
from benchmarks.speed.engines import ENGINES, Engine
from benchmarks.speed.processes import heading, ours, peer, row, serving, settle
from benchmarks.speed.workload import Judge, K, Workload

_RECALL, _JUDGED = 0.99, 1_000


class Setting(NamedTuple):
    depth: int
    rescored: int


def measure(workload: Workload, folder: Path) -> None:
    """`folder` is the peers', as `peers.prepare` leaves it."""
    index = workload.build.index
    pool = index.pool(workload.build.manifest.lang)
    heading(f"`{workload.space}`", "Engine", "Recall", "Requests a second", "Alone", "Our lead")
    for route, terms in ("/neighbors", 1), ("/analogy", 3):
        queries, k = workload.draw(terms), K + terms
        judge, directions = (
            workload.judge(queries[:_JUDGED]),
            workload.directions(queries[:_JUDGED]),
        )

        with serving(ours(workload.data), "/health") as server:
            settle(server)
            recall = judge(workload.answers(server, route, queries[:_JUDGED]))
            our_rate = server.rate(workload.paths(route, queries))
        our_time = _seconds(partial(index.search, k=k, pool=pool), directions[:, None])
        row(f"`{route}`", "metaembed", f"{recall:.3f}", f"{our_rate:,.0f}", _ms(our_time), "")

        for name, kind in ENGINES.items():
            setting, recall, seconds = _tuned(kind(folder / name), directions, k, judge)
            paths = workload.paths(route, queries, **setting._asdict())
            with serving(peer("engine", folder, name), paths[0]) as server:
                rate = server.rate(paths)
            lead = f"{our_rate / rate:.2f}x; alone {seconds / our_time:.2f}x"
            row("", f"{name} {(*setting,)}", f"{recall:.3f}", f"{rate:,.0f}", _ms(seconds), lead)


def _tuned(engine: Engine, queries: Floats, k: int, judge: Judge) -> tuple[Setting, float, float]:
    """The fastest setting that reaches the recall on these very queries, its recall and time."""

    def search(setting: Setting) -> Callable[[Floats], tuple[object, object]]:
        return partial(engine.search, k=k, **setting._asdict())

    def recall(setting: Setting) -> float:
        return judge([engine.search(query, k, *setting)[0].tolist() for query in queries])

    depths = sorted({round(engine.deepest * 0.95**step) for step in range(150)})
    settings = []
    for rescored in engine.rescored:
        tried = [Setting(depth, rescored) for depth in depths]
        least = bisect_left(tried, _RECALL, key=recall)
        settings += tried[least : least + 1]
        if least < len(depths) - 1:  # more candidates never need more depth
            depths = depths[: least + 1]
    seconds, best = min((_seconds(search(s), queries), s) for s in settings or tried[-1:])
    return best, recall(best), seconds


def _seconds(search: Callable[[Floats], object], queries: Floats) -> float:
    """The mean time of a search, in the better of two rounds."""

    def once() -> float:
        started = time.perf_counter()
        for query in queries:
            search(query)
        return (time.perf_counter() - started) / len(queries)

    with threadpool_limits(1):
        return min(once(), once())


def _ms(seconds: float) -> str:
    return f"{seconds * 1e3:.2f} ms"
