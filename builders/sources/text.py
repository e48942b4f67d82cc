"""Vectors as text: a token and its numbers on each line (GloVe, fastText, word2vec)."""

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

import polars as pl

from app.errors import UserError
from builders.files import Line, line_error, read_lines, shown
from builders.sources.batch import Batch, Header, batch_rows, checked_batch
from builders.tables import is_number, words

_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity)", re.IGNORECASE)
_BATCH_CHARACTERS = 4 << 20
_CUT = "If a download was cut, fetch it again."


class Record(NamedTuple):
    line: int
    token: str
    numbers: str  # as many as there are dimensions, with one space between them


def is_value(field: str) -> bool:
    """Whether it is meant as part of a vector, be it a valid part or not."""
    return is_number(field) or _NOT_FINITE.fullmatch(field) is not None


def read_plain(path: Path, header: Header | None) -> Iterator[Batch]:
    lines = (line for line in read_lines(path, progress=True) if not line[1].isspace())
    if header:
        next(lines)
        dimensions = header.dimensions
    else:
        first = list(islice(lines, 1))
        dimensions = _count_dimensions(path, first[0] if first else (1, ""))
        lines = chain(first, lines)  # type: ignore[assignment]
    found = 0
    for batch in parse(path, (_split(path, line, dimensions) for line in lines), dimensions):
        found += len(batch.tokens) + batch.undecodable
        yield batch
    if header:
        header.check_count(path, found)


def parse(path: Path, records: Iterator[Record], dimensions: int) -> Iterator[Batch]:
    rows = batch_rows(path, dimensions)
    group: list[Record] = []
    size = 0
    for record in records:
        group.append(record)
        size += len(record.token) + len(record.numbers)
        if len(group) == rows or size > _BATCH_CHARACTERS:
            yield _parse_group(path, group, dimensions)
            group, size = [], 0
    if group:
        yield _parse_group(path, group, dimensions)


def _parse_group(path: Path, group: list[Record], dimensions: int) -> Batch:
    # With a space as its line end, the text is a table of one column: the matrix in row order.
    text = " ".join(["value", *(record.numbers for record in group), ""])
    values = pl.read_csv(
        text.encode(errors="replace"),
        schema={"value": pl.Float32},
        eol_char=" ",
        separator="\n",
        quote_char=None,
        ignore_errors=True,
    ).to_series()
    if values.has_nulls():
        row, column = divmod(values.is_null().arg_true()[0], dimensions)
        line, token, numbers = group[row]
        problem = f"value {column + 1} of {shown(token)} is {shown(numbers.split(' ')[column])}"
        raise line_error(path, line, f"{problem}, not a number like 0.75. Correct or remove it.")
    return checked_batch(
        [record.token for record in group],
        values.to_numpy(writable=True).reshape(len(group), dimensions),
        lambda row: f"{path}, line {group[row].line}",
    )


def _count_dimensions(path: Path, line: Line) -> int:
    number, text = line
    token, tab, numbers = text.strip().partition("\t")
    fields = words(numbers) if tab and " " in token else words(text)[1:]
    if dimensions := len(list(takewhile(is_value, reversed(fields)))):
        return dimensions
    raise line_error(
        path,
        number,
        f"{shown(text.strip())} is not a token followed by numbers. "
        "Give vectors as text, word2vec binary, CSV or Parquet.",
    )


def _split(path: Path, line: Line, dimensions: int) -> Record:
    number, text = line
    text = text.rstrip(" \t\n")
    token, _, numbers = text.partition("\t" if "\t" in text else " ")
    numbers = numbers.replace("\t", " ")
    if numbers.count(" ") == dimensions - 1 and numbers:
        return Record(number, token, numbers)

    # The spacing is uneven, or the token has spaces: the last fields are the vector.
    fields = list(filter(None, text.replace("\t", " ").split(" ")))
    name, vector = fields[:-dimensions], fields[-dimensions:]
    if name and not (name[1:] and is_value(name[-1])):
        return Record(number, " ".join(name), " ".join(vector))
    fix = "If the token ends in a number, join its words with _." if name else _CUT
    raise wrong_length(path, number, fields[0], len(fields) - 1, dimensions, fix)


def wrong_length(
    path: Path, line: int, token: str, found: int, expected: int, hint: str
) -> UserError:
    return line_error(
        path,
        line,
        f"{shown(token)} has {found} values where {expected} are expected. "
        f"Correct the row or remove it. {hint}",
    )
