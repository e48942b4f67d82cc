"""An evaluation as a table in the terminal."""

import sys

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from builders.evaluation.results import Evaluation, is_best
from builders.evaluation.scores import MEASURES, Score

_LABELS_WIDTH, _CELL_WIDTH = 55, 31


def print_table(evaluation: Evaluation) -> None:
    table = Table(
        Column("Benchmark", overflow="fold"),
        "Lang",
        "Measure",
        Column("Items", justify="right"),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    for space in evaluation.spaces:
        origin = f"\nsource of {space.source_of}" if space.source_of else ""
        table.add_column(
            Text.assemble(space.name, (origin, "dim")), overflow="fold", justify="right"
        )
    is_piped = not sys.stdout.isatty()  # a file or a pipe has no width to fold the table to
    console = Console(width=10_000 if is_piped else None, highlight=False)
    is_narrow = console.width < _LABELS_WIDTH + _CELL_WIDTH * len(evaluation.spaces)
    for row in evaluation.rows():
        first = row[0]
        labels = [first.benchmark, ",".join(first.languages), MEASURES[first.measure]]
        labels = [f"  {first.section}", "", ""] if first.section else labels
        cells = (_cell(score, is_best(score, row), is_narrow) for score in row)
        table.add_row(*map(Text, labels), f"{first.items:,}", *cells)
    console.print(table)
    console.print(f"Score, coverage and (95% interval), with lookup={evaluation.lookup}.")


def _cell(score: Score, leads: bool, is_narrow: bool) -> Text:
    value = "undefined" if score.value is None else f"{score.value:.3f}"
    text = Text.assemble((value, "bold green" if leads else ""), (f" {score.coverage:6.1%}", "dim"))
    if score.low is not None:
        text.append("\n" if is_narrow else " ")
        text.append(f"({score.low:.3f}, {score.high:.3f})", "dim")
    return text
