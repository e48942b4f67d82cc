"""Searches beside ScaNN and SymphonyQG: behind HTTP, and one at a time in the process."""

import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from app.arrays import Floats, blocks
from benchmarks.speed.engines import ENGINES, Engine
from benchmarks.speed.processes import heading, ours, peer, rates, row, serving, settle
from benchmarks.speed.workload import Judge, K, Workload

_RECALL, _JUDGED = 0.99, 1_000

Search = Callable[[Floats], object]


class Setting(NamedTuple):
    depth: int
    rescored: int


def measure(workload: Workload, folder: Path) -> None:
    """`folder` is the peers', as `peers.prepare` leaves it."""
    index = workload.build.index
    pool = index.pool(workload.build.manifest.lang)
    heading(f"`{workload.space}`", "Engine", "Recall", "Requests a second", "Alone", "Our lead")
    engines = {name: kind(folder / name) for name, kind in ENGINES.items()}
    commands = ours(workload.data), *(peer("engine", folder, name) for name in engines)
    with ExitStack() as running:
        servers = [running.enter_context(serving(c, "/openapi.json")) for c in commands]
        settle(servers[0])
        for route, terms in ("/neighbors", 1), ("/analogy", 3):
            queries, k = workload.draw(terms, 20_000), K + terms
            judged = queries[:_JUDGED]
            judge, directions = workload.judge(judged), workload.directions(judged)

            def search(query: Floats, k: int = k) -> object:
                return index.search(query[None], k, pool)

            names, recalls = ["metaembed"], [judge(workload.answers(servers[0], route, judged))]
            searches: list[Search] = [search]
            paths = [workload.paths(route, queries)]
            for name, engine in engines.items():
                setting, recall = _tuned(engine, directions, k, judge)
                names.append(f"{name} {(*setting,)}")
                recalls.append(recall)
                searches.append(partial(engine.search, k=k, **setting._asdict()))
                paths.append(workload.paths(route, queries, **setting._asdict()))

            served, alone = rates(*zip(servers, paths, strict=True)), _seconds(searches, directions)
            for name, recall, rate, seconds in zip(names, recalls, served, alone, strict=True):
                lead = f"{served[0] / rate:.2f}x; alone {seconds / alone[0]:.2f}x"
                row(route, name, f"{recall:.3f}", f"{rate:,.0f}", f"{seconds * 1e3:.2f} ms", lead)


def _tuned(engine: Engine, queries: Floats, k: int, judge: Judge) -> tuple[Setting, float]:
    """The fastest setting that reaches the recall on these very queries, and its recall."""

    @cache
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
    settings = settings or tried[-1:]
    searches = [partial(engine.search, k=k, **setting._asdict()) for setting in settings]
    _, best = min(zip(_seconds(searches, queries[:200]), settings, strict=True))
    return best, recall(best)


def _seconds(searches: Sequence[Search], queries: Floats) -> list[float]:
    """The mean time of each. They take short turns, and each turn counts at the best of four."""

    def turn(search: Search, some: Floats) -> float:
        started = time.perf_counter()
        for query in some:
            search(query)
        return time.perf_counter() - started

    parts = [queries[block] for block in blocks(len(queries), 50)]
    with threadpool_limits(1):
        times = [[[turn(search, part) for search in searches] for part in parts] for _ in range(4)]
    return (np.min(times, axis=0).sum(axis=0) / len(queries)).tolist()  # type: ignore[no-any-return]
