"""`metaembed evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cli.options import Data


def evaluate(
    spaces: Annotated[list[str], typer.Argument(metavar="SPACE...")],
    benchmark: Annotated[list[str], typer.Option(metavar="FILE")],
    lookup: Literal["exact", "standard", "guess"] = "guess",
    lang: str | None = None,
    as_json: Annotated[bool, typer.Option("--json")] = False,
    data: Data = None,
) -> None:
    """Score spaces side by side on word pairs and analogies."""
    from app.settings import load_settings
    from app.space.space import Space
    from app.store.build import Build
    from app.store.folder import DataFolder
    from builders.evaluation.benchmark import languages_in_name, parse_languages
    from builders.evaluation.read import read_benchmark
    from builders.evaluation.results import Evaluation, Scored
    from builders.evaluation.terminal import print_table

    folder = DataFolder(load_settings(data=data).data)
    opened = [Space(name, Build(folder.current(name))) for name in spaces]
    own, given = opened[0].manifest.lang, parse_languages(lang) if lang else None
    benchmarks = [
        read_benchmark(path, path.name, given or languages_in_name(path) or (own, own))
        for path in map(Path, benchmark)
    ]
    scored = [Scored.of(space, benchmarks, lookup) for space in opened]
    evaluation = Evaluation(lookup=lookup, spaces=scored)
    if as_json:
        print(evaluation.model_dump_json(indent=2))
    else:
        print_table(evaluation)
