"""A build of the paper's size, and one of a tenth of it, from synthetic inputs."""

import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from urllib.parse import urlencode

from app.store.build import Build
from app.store.folder import DataFolder
from benchmarks.speed import synthetic
from benchmarks.speed.processes import METAEMBED, cost, heading, ours, row, serving, settle
from benchmarks.speed.serving import start_time


def measure(reference: Path, work: Path, scales: tuple[float, ...] = (0.1, 1)) -> None:
    heading(
        "Synthetic size",
        "Terms",
        "Build",
        "Peak",
        "With mapped files",
        "First answer",
        "Private memory",
        "`/vector`",
        "`/neighbors`",
    )
    for scale in scales:
        folder = work / f"synthetic-{scale}"
        folder.mkdir()
        try:
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:  # its memory goes with it
                pool.submit(synthetic.generate, reference, folder, scale).result()
            row(f"{scale:.0%}", *_build_and_serve(folder))
        finally:
            shutil.rmtree(folder)


def _build_and_serve(folder: Path) -> list[str]:
    data = folder / "data"
    flags = [f"--source={folder / 'synthetic.txt'}", f"--source={folder / 'synthetic.bin'}"]
    flags += [f"--graph={folder / 'synthetic.csv.gz'}", "--method=ensemble", "--name=synthetic"]
    seconds, gigabytes, private = cost(METAEMBED, "build", *flags, "--data", data)
    build = Build(DataFolder(data).current("synthetic"))
    rows = build.by_frequency("en").tolist()
    queries = [
        urlencode({"term": term.name}) for _, term, _ in build.entries(rows[:: len(rows) // 50_000])
    ]
    with serving(ours(data), "/health") as server:
        settle(server)
        rates = [
            server.load([f"{route}?{q}" for q in queries]).rate
            for route in ("/vector", "/neighbors")
        ]
        memory = server.private_megabytes()
    return [
        f"{build.manifest.terms:,}",
        f"{seconds:.0f} s",
        f"{private:.1f} GB",
        f"{gigabytes:.1f} GB",
        f"{start_time(ours(data), f'/neighbors?{queries[-1]}'):.2f} s",
        f"{memory:.0f} MB",
        *(f"{rate:,.0f}/s" for rate in rates),
    ]
