"""Vectors in CSV or TSV, as pandas, R and spreadsheets save them."""

from collections.abc import Iterator
from pathlib import Path

from app.errors import UserError
from builders.sources.batch import TOKEN_COLUMNS, Batch
from builders.sources.text import Record, is_value, parse, wrong_length
from builders.tables import Row, Table, column_name


def is_numbered_header(cells: list[str]) -> bool:
    """Whether these are names such as pandas gives by default, `,0,1,2`, and not a vector."""
    labels = [cell for cell in cells if not cell.isdecimal()]
    numbers = cells[len(labels) :]
    counting = any(numbers == [str(n + i) for i in range(len(numbers))] for n in (0, 1))
    named = all(not label or column_name(label) in TOKEN_COLUMNS for label in labels)
    return counting and bool(labels and numbers) and (named or len(numbers) > 8)


def read_delimited(path: Path, delimiter: str) -> Iterator[Batch]:
    table = Table(path, delimiter)
    numbered = (row for row in table.sample[:10] if is_numbered_header(row.cells))
    header = next((row for row in numbered if _heads(table, row)), table.header)
    start = header.line if header else 0
    sample = [row for row in table.sample if row.line > start]
    if not sample:
        raise UserError(f"{path} has no rows of a token and its numbers. Check the file.")
    token, first = _layout(header, sample)
    dimensions = max(len(row.cells) for row in (header or sample[0], sample[0])) - first
    rows = (row for row in table.rows(progress=True) if row.line > start)
    yield from parse(
        path, (_record(table, row, token, first, dimensions) for row in rows), dimensions
    )


def _heads(table: Table, candidate: Row) -> bool:
    """Whether there are only titles above this row."""
    above = table.sample[: table.sample.index(candidate)]
    return all(len(row.cells) < len(candidate.cells) for row in above)


def _layout(header: Row | None, sample: list[Row]) -> tuple[int, int]:
    """The column of the tokens, and the first column of the vectors."""
    if header is None:
        return 0, 1
    names = [column_name(cell) for cell in header.cells]
    texts = [
        column
        for column in range(len(names))
        if not any(map(is_value, (row.cell(column) for row in sample)))
        and any(row.cell(column) for row in sample)
    ]
    named = [names.index(name) for name in TOKEN_COLUMNS if name in names]
    token = next(iter([column for column in named if names[column] != "id"] or texts), 0)
    # Before the vectors there may be a row number, and labels such as a language.
    first = token + 1
    while first in texts or first in named:
        first += 1
    return token, first


def _record(table: Table, row: Row, token: int, first: int, dimensions: int) -> Record:
    cells = row.cells[first:]
    if len(cells) != dimensions:
        hint = f"A token with {table.delimiter!r} in it needs quotes."
        raise wrong_length(table.path, row.line, row.cell(token), len(cells), dimensions, hint)
    numbers = " ".join(cells)
    plain = numbers.isascii() and numbers.count(" ") < dimensions and "\n" not in numbers
    if plain and table.decimal_mark == "," and "." not in numbers:
        numbers = numbers.replace(",", ".")
    elif not plain or "," in numbers or table.decimal_mark == ",":
        columns = range(first, first + dimensions)
        numbers = " ".join(str(table.number(row, column)) for column in columns)
    return Record(row.line, row.cell(token), numbers)
