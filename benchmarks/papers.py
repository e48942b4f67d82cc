"""Rerun the two papers' experiments on the reference inputs, and print ours beside theirs.

python -m benchmarks.papers --benchmarks DIR [--row NAME]...
"""

import tomllib
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Annotated, Any

import polars as pl
import typer

from app.errors import UserError
from app.settings import Settings
from app.terms import standardize
from builders.core.edges import Network
from builders.core.source import Source
from builders.evaluation.benchmark import Benchmark
from builders.evaluation.geometry import compare
from builders.evaluation.read import read_benchmark
from builders.evaluation.scores import score
from builders.evaluation.sources import temporary_space
from builders.graphs.network import read_network
from builders.inputs.catalog import Catalog
from builders.inputs.languages import languages_in_name
from builders.methods.blend import Ingredients, blend
from builders.recipes.load import read_recipe
from builders.recipes.model import GraphEntry, Recipe
from builders.sources.join import join_terms
from builders.sources.load import load_file

PUBLISHED = tomllib.loads(Path(__file__).with_name("published.toml").read_text())
ROWS = [row for table in PUBLISHED.values() for row in table]  # no two tables share a name
FILES = {
    "RG": "rg65.txt",
    "MC": "mc30.txt",
    "WS": "ws353.tsv",
    "RW": "rw-dev.txt",
    "SL": "simlex999.txt",
    "GL": "google-questions-words.txt",
    "MEN": "men-dev.txt",
    "RG de": "rg65-de.txt",
    "RG fr": "rg65-fr.txt",
}

# The reference inputs that stand in for each component, by its name in Speer and Chin's Table 1.
# Their ConceptNet holds WordNet and translations, which our slice of it lacks.
SOURCES = {"G": "glove.txt", "W": "explosion.bin"}
GRAPHS = {
    "CN": ["conceptnet.csv.gz", "wordnet"],
    "PP": ["ppdb.txt.gz"],
    "translations": ["translations.csv.gz"],
}
FULL = "CN PP St W G L1"
ABLATIONS: dict[str, dict[str, Any]] = {
    "Unmodified": {},
    "No self-loops": {"self_loops": False},
    "No SVD": {"svd": False},
    "450 dimensions": {"dimensions": 450},
    "300 dimensions": {"dimensions": 300},
    "First row instead of merging": {"merge": "first"},
    "Unweighted merging": {"merge": "mean"},
}


def read_benchmarks(folder: Path) -> dict[str, Benchmark]:
    return {
        name: read_benchmark(folder / file, name, languages_in_name(Path(file)) or ("en", "en"))
        for name, file in FILES.items()
    }


class Laboratory:
    """Builds and scores variants of the papers' recipes, and reads no input twice in one way."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        self.settings, self.locate = settings, Catalog(settings).locate
        self.benchmarks = read_benchmarks(folder)
        self._sources: dict[str, Source] = {}
        self._networks: dict[str, Network] = {}
        self._scores: dict[tuple[str, str], float | None] = {}

    def recipe(self, name: str, components: Sequence[str]) -> Recipe:
        """A built-in recipe, on the reference inputs for these components."""
        recipe, reference = read_recipe(name, self.settings), self.settings.reference
        recipe.sources = [
            entry.model_copy(update={"file": str(reference / file)})
            for entry, (component, file) in zip(recipe.sources, SOURCES.items(), strict=True)
            if component in components
        ]
        files = [file for component in components for file in GRAPHS.get(component, ())]
        recipe.graphs = [GraphEntry(file=str(reference / file)) for file in files]
        recipe.index.stored_terms = 0
        return recipe

    def sources(self, recipe: Recipe) -> list[Source]:
        keys = [f"{recipe.terms} {entry!r}" for entry in recipe.sources]
        for key, entry in zip(keys, recipe.sources, strict=True):
            if key not in self._sources:
                self._sources[key] = load_file(self.locate(str(entry.file)), entry, recipe)
        return [self._sources[key] for key in keys]

    def scores(self, recipe: Recipe, names: Sequence[str]) -> list[float | None]:
        key = recipe.model_dump_json()
        if wanted := [self.benchmarks[name] for name in names if (key, name) not in self._scores]:
            result = blend(recipe, Ingredients(self.sources(recipe), self._network(recipe)))
            if all(benchmark.pairs for benchmark in wanted):
                # Exact lookup of pairs reads no other rows, so they need not be written.
                result.terms = result.terms.filter(pl.col("uri").is_in(_uris(wanted, recipe)))
            with temporary_space("variant", result, recipe) as space:
                for benchmark in wanted:
                    whole, *_ = score(space, benchmark, "exact", ["cosadd"])
                    self._scores[key, benchmark.name] = whole.value
        return [self._scores[key, name] for name in names]

    def forget_sources(self, keep: Recipe | None = None) -> None:
        """Each takes half a gigabyte."""
        kept = list(map(id, self.sources(keep))) if keep else []
        self._sources = {key: one for key, one in self._sources.items() if id(one) in kept}

    def _network(self, recipe: Recipe) -> Network:
        key = repr((recipe.terms, [entry.file for entry in recipe.sources], recipe.graphs))
        if key not in self._networks:
            terms = join_terms(self.sources(recipe), recipe)
            graphs = [self.locate(graph.file) for graph in recipe.graphs]
            self._networks[key] = read_network(graphs, terms, recipe)
        return self._networks[key]


def coates_bollegala(lab: Laboratory, row: str) -> Recipe:
    recipe = lab.recipe(
        "coates-bollegala-2018", {"GloVe": "G", "CBOW": "W"}.get(row, "G W").split()
    )
    recipe.method = "concatenate" if row == "CONC" else "average"
    return recipe


def speer_chin(lab: Laboratory, row: str, merge: str = "zipf", **changes: Any) -> Recipe:
    """The recipe for a row of Table 1, such as `CN St G L1`, with changes to its [ensemble]."""
    components = row.split()
    is_joined = SOURCES.keys() <= set(components)
    if is_joined and not GRAPHS.keys() & components:
        # The graphs decide which gaps are filled, even where nothing is retrofitted to them.
        return speer_chin(lab, FULL, steps=0)
    if "St" in components:
        recipe = lab.recipe("speer-chin-2016", components)
        recipe.ensemble = recipe.ensemble.model_copy(update={"svd": is_joined} | changes)
        recipe.ensemble.steps *= bool(recipe.graphs)
    else:
        recipe, merge = lab.recipe("coates-bollegala-2018", components), "first"
        # glove.txt has lost its capitalized rows, so its lookup must at least fold case.
        recipe.terms = "forms" if "G" in components else "verbatim"
    columns = "l1" if "L1" in components else "l2" if "G" in components else "none"  # footnote 7
    recipe.sources = [
        entry.model_copy(update={"merge": merge, "columns": columns}) for entry in recipe.sources
    ]
    return recipe


def print_table(
    rows: Collection[str],
    table: str,
    columns: Sequence[str],
    ours: Callable[[str], Sequence[float | None]],
    digits: int,
) -> None:
    """Those of `rows` that this table has. No other row is computed."""
    published = {row: theirs for row, theirs in PUBLISHED[table].items() if row in rows}
    if not published:
        return
    paper, _, number = table.rpartition("-")
    print(f"\n### {paper.title().replace('-', ' and ')}, Table {number}: ours (theirs)\n")
    print(f"| | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    for row, theirs in published.items():
        cells = (
            f"{'undefined' if our is None else f'{our:.{digits}f}'} ({their:.{digits}f})"
            for our, their in zip(ours(row), theirs, strict=True)
        )
        print(f"| {row} | {' | '.join(cells)} |", flush=True)


def rerun(lab: Laboratory, rows: Collection[str]) -> None:
    def angle_moments(_: str) -> list[float | None]:
        angles = compare(*lab.sources(coates_bollegala(lab, "AVG"))).angles
        return [angles.mean, angles.variance] if angles else [None, None]

    def percentages(row: str) -> list[float | None]:
        return [value and 100 * value for value in lab.scores(coates_bollegala(lab, row), six)]

    def ablated(row: str) -> list[float | None]:
        lab.forget_sources(keep=speer_chin(lab, FULL))
        return lab.scores(speer_chin(lab, FULL, **ABLATIONS[row]), three)

    six, three = ["RG", "MC", "WS", "RW", "SL", "GL"], ["RW", "MEN", "WS"]
    rg, multilingual = ["RG", "RG de", "RG fr"], speer_chin(lab, f"{FULL} translations")
    print_table(rows, "coates-bollegala-1", ["Mean", "Variance"], angle_moments, 4)
    print_table(rows, "coates-bollegala-2", six, percentages, 1)
    print_table(rows, "speer-chin-1", three, lambda row: lab.scores(speer_chin(lab, row), three), 3)
    print_table(rows, "speer-chin-4", rg, lambda _: lab.scores(multilingual, rg), 3)
    print_table(rows, "speer-chin-5", three, ablated, 3)


def _uris(benchmarks: Sequence[Benchmark], recipe: Recipe) -> list[str]:
    columns = (column for benchmark in benchmarks for column in benchmark.columns())
    return [standardize(word, lang, recipe.terms).uri for words, lang in columns for word in words]


def main(
    benchmarks: Annotated[Path, typer.Option(metavar="DIR", help="The development sets.")],
    row: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this row, such as 'St G L1'. Repeat it."),
    ] = None,
) -> None:
    for name in row or ():
        if name not in ROWS:
            raise SystemExit(f"error: no row is called {name!r}. The rows are: {', '.join(ROWS)}.")
    try:
        rerun(Laboratory(Settings(), benchmarks), row or ROWS)
    except UserError as error:
        raise SystemExit(f"error: {error}") from error


if __name__ == "__main__":
    typer.run(main)
