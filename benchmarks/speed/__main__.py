"""Prints Markdown tables of our speed and the peers'. It needs Linux, two cores and wrk."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from app.settings import Settings
from app.store.folder import DataFolder
from benchmarks.speed import breadth, building, growing, peers, scale, searching, serving
from benchmarks.speed.engines import ENGINES
from benchmarks.speed.workload import Workload

PARTS = ("building", "serving", "searching", "breadth", "growing", "scale")
SPACES = ("glove", "ensemble", "reference")


def data_of(space: str, work: Path, settings: Settings) -> Path:
    """`reference` takes long to build, so it is read from the usual data folder."""
    if space == "reference":
        return settings.data
    building.build(settings.reference, work / space, space)  # returns at once if it is there
    return work / space


def compare(space: str, parts: list[str], work: Path, settings: Settings) -> None:
    data = data_of(space, work, settings)
    if space not in DataFolder(data).registry().spaces:
        print(f"\n`{space}` is left out, since {data} lacks it. `make reference` builds it.")
        return
    workload = Workload(data, space)
    folder = work / "peers" / workload.build.manifest.files["index.faiss"].sha256[:12]
    peers.prepare(folder, workload.names, workload.vectors, workload.scaled)
    if "serving" in parts:
        serving.measure(workload, folder)
    if "searching" in parts:
        searching.measure(workload, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{PARTS}; default: all but scale")
    parser.add_argument("--space", action="append", choices=SPACES, help="default: all three")
    parser.add_argument("--work", type=Path, help="keep builds and the peers' files in this folder")
    arguments = parser.parse_args()
    parts, settings = arguments.parts or list(PARTS[:-1]), Settings()
    if unknown := set(parts) - set(PARTS):
        parser.error(f"unknown part: {', '.join(unknown)}")
    if not shutil.which("wrk") or not (settings.reference / "glove.txt").exists():
        sys.exit("Install wrk, and point METAEMBED_REFERENCE at the reference inputs.")
    print(f"Approximate peers that are installed: {', '.join(ENGINES) or 'none'}.")
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.work or Path(scratch)
        work.mkdir(exist_ok=True)
        if "building" in parts:
            building.measure(settings.reference, work)
        if "serving" in parts or "searching" in parts:
            for space in arguments.space or SPACES:
                compare(space, parts, work, settings)
        if "breadth" in parts:
            data_of("ensemble", work, settings)
            breadth.measure(work)
        if "growing" in parts:
            growing.measure(data_of("ensemble", work, settings), "ensemble")
        if "scale" in parts:
            scale.measure(settings.reference, work)
