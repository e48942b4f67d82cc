"""Reading and building, beside the time that gensim takes just to load the sources."""

import time
from pathlib import Path

from gensim.models import KeyedVectors

from benchmarks.speed.processes import METAEMBED, Cost, cost, heading, row
from builders.sources.vectors import read_vectors


def build(reference: Path, data: Path, name: str, *more: str) -> Cost:
    """By flags alone: `glove`, or a method over both sources, the ensemble with English graphs."""
    sources = ["glove.txt"] if name == "glove" else ["glove.txt", "explosion.bin"]
    graphs = ["wordnet", "ppdb.txt.gz", "conceptnet.csv.gz"] if name == "ensemble" else []
    flags = [f"--source={reference / source}" for source in sources]
    flags += [f"--graph={reference / graph}" for graph in graphs]
    flags += [f"--method={'average' if name == 'glove' else name}", f"--name={name}"]
    return cost(METAEMBED, "build", *flags, *more, "--data", data)


def measure(reference: Path, work: Path) -> None:
    heading("Work", "metaembed", "gensim", "Ratio")
    loading = 0.0
    for name, binary in (("glove.txt", False), ("explosion.bin", True)):
        sum(1 for _ in read_vectors(reference / name))  # both then read from the page cache
        started = time.perf_counter()
        rows = sum(len(batch.tokens) for batch in read_vectors(reference / name))
        ours = time.perf_counter() - started
        loaded = KeyedVectors.load_word2vec_format(
            reference / name, binary=binary, no_header=not binary
        )
        theirs = time.perf_counter() - started - ours
        assert rows == len(loaded)
        del loaded
        row(f"Read `{name}`", f"{ours:.2f} s", f"{theirs:.1f} s", f"{theirs / ours:.1f}x")
        loading += theirs
    for method in ("ensemble", "average", "concatenate"):
        seconds, gigabytes, _ = build(reference, work / method, method, "--force")
        ours_shown, theirs_shown = (
            f"{seconds:.1f} s, {gigabytes:.1f} GB",
            f"{loading:.1f} s to load",
        )
        row(f"Build, `{method}`", ours_shown, theirs_shown, f"{loading / seconds:.2f}x")
