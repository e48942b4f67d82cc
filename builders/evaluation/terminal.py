"""An evaluation as a table in the terminal."""

import sys

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from builders.evaluation.results import Evaluation, is_best
from builders.evaluation.scores import MEASURES, Score


def print_table(evaluation: Evaluation) -> None:
    table = Table(
        Column("Benchmark", overflow="fold"),
        "Lang",
        "Measure",
        Column("Items", justify="right"),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
    )
    for space in evaluation.spaces:
        origin = f"\nsource of {space.source_of}" if space.source_of else ""
        table.add_column(Text.assemble(space.name, (origin, "dim")), overflow="fold")
    for row in evaluation.rows():
        first = row[0]
        labels = [first.benchmark, ",".join(first.languages), MEASURES[first.measure]]
        labels = [f"  {first.section}", "", ""] if first.section else labels
        cells = (_cell(score, is_best(score, row)) for score in row)
        table.add_row(*map(Text, labels), f"{first.items:,}", *cells)
    # A file or a pipe has no width to fold the table to.
    console = Console(width=None if sys.stdout.isatty() else 10_000, highlight=False)
    console.print(table)
    console.print(f"Score, (95% interval) and coverage, with lookup={evaluation.lookup}.")


def _cell(score: Score, leads: bool) -> Text:
    value = "undefined" if score.value is None else f"{score.value:.3f}"
    interval = "" if score.low is None else f" ({score.low:.3f}, {score.high:.3f})"
    details = f"{interval} {score.coverage:6.1%}"
    return Text.assemble((value, "bold green" if leads else ""), (details, "dim"))
