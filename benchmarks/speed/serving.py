"""The four routes under load, beside gensim and an empty route."""

import json
import statistics
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.speed.processes import Server, heading, ours, peer, rates, row, serving, settle
from benchmarks.speed.workload import Workload


def measure(workload: Workload, folder: Path) -> None:
    """`folder` is the peers', as `peers.prepare` leaves it."""
    stored = len(workload.build.neighbors)
    loads = {
        "`/vector`": ("/vector", workload.draw(1)),
        "`/similarity`": ("/similarity", workload.draw(2)),
        "`/neighbors`, frequent terms": ("/neighbors", workload.draw(1, among=stored)),
        "`/neighbors`, any term": ("/neighbors", workload.draw(1)),
        "`/analogy`": ("/analogy", workload.draw(3)),
    }
    paths = {name: workload.paths(*load) for name, load in loads.items()}
    first = paths["`/neighbors`, any term"][0]
    commands = ours(workload.data), peer("gensim", folder)

    with serving(peer("empty", folder), "/empty") as server:
        (ceiling,) = rates((server, ["/empty"]))
    with serving(commands[0], first) as server, serving(commands[1], first) as gensim:
        settle(server)
        share = f"Of the empty route's {ceiling:,.0f}"
        heading(f"`{workload.space}`, requests a second", "metaembed", "gensim", "Ratio", share)
        ours_by_name = {}
        for name, lines in paths.items():
            rate, theirs = rates((server, lines), (gensim, lines))
            row(
                name,
                f"{rate:,.0f}",
                f"{theirs:,.0f}",
                f"{rate / theirs:.1f}x",
                f"{rate / ceiling:.0%}",
            )
            ours_by_name[name] = rate

        heading("Measure", "metaembed", "Against", "Ratio")
        mine, theirs = server.private_megabytes(), gensim.private_megabytes()
        row("Private memory", f"{mine:.0f} MB", f"gensim, {theirs:.0f} MB", f"{mine / theirs:.2f}")
        _batches(server, workload, ours_by_name["`/vector`"])
        _latency(server, paths["`/vector`"], paths["`/analogy`"])
    for path in (paths["`/vector`"][0], first):
        mine, theirs = (start_time(command, path) for command in commands)
        what = f"Start to first `{path.partition('?')[0]}`"
        row(what, f"{mine:.2f} s", f"gensim, {theirs:.2f} s", f"{mine / theirs:.2f}")


def start_time(command: Sequence[str], path: str) -> float:
    def once() -> float:
        with serving(command, path) as server:
            return server.first_answer

    return statistics.median(once() for _ in range(3))


def _batches(server: Server, workload: Workload, single_rate: float) -> None:
    options = {"space": workload.space, "encoding": "base64"}
    bodies = (
        options | {"queries": [{"term": workload.names[r]} for r in rows]}
        for rows in workload.draw(1_000, count=300)
    )
    rate = 1_000 * server.load([f"/vector\t{json.dumps(b)}" for b in bodies], connections=4).rate
    row(
        "Vectors a second, base64 batches of 1,000",
        f"{rate:,.0f}",
        "single requests",
        f"{rate / single_rate:.1f}x",
    )


def _latency(server: Server, quick: Sequence[str], slow: Sequence[str]) -> None:
    idle = server.load(quick[:5_000], connections=1, pause=2).p99
    with ThreadPoolExecutor() as pool:
        searches = pool.submit(server.load, slow[:20_000], seconds=8)
        time.sleep(1)
        busy = server.load(quick[:5_000], connections=1, pause=2).p99
        searches.result()
    row(
        "p99 of `/vector` while searches saturate",
        f"{busy:.2f} ms",
        f"idle, {idle:.2f} ms",
        f"{busy / idle:.1f}x",
    )
