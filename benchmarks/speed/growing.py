"""A glossary of 100 terms onto a large space: its cost, and the searches before and after."""

from pathlib import Path
from tempfile import TemporaryDirectory

from app.store.folder import DataFolder
from benchmarks.speed.processes import METAEMBED, cost, heading, ours, rates, row, serving, settle
from benchmarks.speed.workload import Workload

_GROWN = "grown-for-timing"


def measure(data: Path, base: str) -> None:
    folder = DataFolder(data)
    names = list(filter(str.isalpha, Workload(data, base).names))
    # Half of the terms are new, and half are known ones that move.
    terms = [*(f"newterm{number}" for number in range(50)), *names[20_000:20_050]]
    rows = (f"{term},{synonym}\n" for term, synonym in zip(terms, names[5_000:], strict=False))
    with TemporaryDirectory() as scratch:
        glossary = Path(scratch, "glossary.csv")
        glossary.write_text("Term,Synonym\n" + "".join(rows), encoding="utf-8")
        flags = f"--base={base}", f"--graph={glossary}", f"--name={_GROWN}", f"--data={data}"
        seconds = cost(METAEMBED, "build", *flags, "--force").seconds
    try:
        files = (path.stat() for path in folder.current(_GROWN).iterdir())
        megabytes = sum(file.st_size for file in files if file.st_nlink == 1) / 1e6
        print(f"\n100 glossary terms onto {base}: {seconds:.1f} s, {megabytes:.1f} MB of new disk.")
        _searches(data, base, Workload(data, _GROWN))
    finally:
        folder.remove(_GROWN)


def _searches(data: Path, base: str, workload: Workload) -> None:
    loads = {
        "`/neighbors`, frequent terms": ("/neighbors", workload.draw(1, 20_000, among=50_000)),
        "`/neighbors`, any term": ("/neighbors", workload.draw(1, 20_000, among=-50)),
        "`/analogy`, any terms": ("/analogy", workload.draw(3, 20_000, among=-50)),
    }
    heading("Requests a second", "Base", "Grown", "Share", "Recall")
    with serving(ours(data), "/health") as server:
        settle(server)
        for name, (route, queries) in loads.items():
            paths = [workload.paths(route, queries, space=space) for space in (base, _GROWN)]
            before, after = rates(*((server, lines) for lines in paths))
            recall = workload.judge(queries[:500])(workload.answers(server, route, queries[:500]))
            row(name, f"{before:,.0f}", f"{after:,.0f}", f"{after / before:.0%}", f"{recall:.3f}")
