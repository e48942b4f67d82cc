"""Tables as people type them and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, dropwhile, islice
from math import isfinite
from pathlib import Path
from typing import NamedTuple

from app.errors import UserError
from builders import files
from builders.files import Line, line_error, shown

SAMPLE = 200  # lines from which the layout is told

_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234: about one, or over a thousand?
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)
_WORD = re.compile(r"[^ \t\n]+")  # only ASCII separators split


class Row(NamedTuple):
    line: int
    cells: list[str]  # without padding, empty columns or empty cells at the end

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def is_number(cell: str) -> bool:
    """Whether it is written as a finite number, with a decimal point or comma."""
    return len(cell) < 100 and _NUMBER.fullmatch(cell) is not None


def words(line: str) -> list[str]:
    return _WORD.findall(line)


def column_name(cell: str) -> str:
    """A heading without its case, spaces and punctuation: "Word 1" is `word1`."""
    return re.sub(r"[\W_]", "", cell).casefold()


def read_table(path: Path) -> "Table":
    files.read_head(path, "a table")
    return Table(path, find_delimiter(first_lines(path)))


def first_lines(path: Path) -> list[str]:
    return list(islice((text for _, text in files.read_lines(path) if text.strip()), SAMPLE))


def find_delimiter(lines: list[str]) -> str:
    """Tab, semicolon or comma: the first that splits most lines. Else a space, for any blanks."""
    if lines and (declared := _DECLARATION.fullmatch(lines[0])):
        return declared[1]
    # Quoted text splits nothing, and neither do the commas in `cat dog 7,5` and `1,800 1800`.
    bare = [re.sub(r'"[^"\t]*"', "x", line).strip() for line in lines]
    bare = [re.sub(r"(?<=\d),(?=\d)", "", line) if " " in line else line for line in bare]
    bare = [line for line in bare if line.strip(",; \t")]
    for delimiter in "\t;,":
        splits = [delimiter in line.strip(delimiter) for line in bare]
        below_titles = splits[len(splits) // 2 :]
        if any(2 * sum(part) > len(part) for part in (splits, below_titles)):
            return delimiter
    return " "


@dataclass
class Table:
    """Rows are streamed: every call of `rows` or `body` reads the file anew."""

    path: Path
    delimiter: str

    def rows(self, *, progress: bool = False) -> Iterator[Row]:
        """Every row that holds something, below the titles of one cell."""
        empty = self._empty_columns
        for row in self._split(progress=progress):
            for column in reversed(empty):
                if stray := row.cell(column):
                    raise self.error(row, f"{shown(stray)} is in an empty column. Move it.")
                del row.cells[column : column + 1]
            yield row

    @cached_property
    def sample(self) -> list[Row]:
        return list(islice(self.rows(), SAMPLE))

    @cached_property
    def header(self) -> Row | None:
        """For a table with numbers: the full row of names just above the first numbers."""
        above = None
        for row in self.sample:
            if any(map(is_number, row.cells[1:])):
                if above and len(above.cells) >= len(row.cells):
                    return above
                if len(row.cells) >= self.width:
                    break
            above = None if any(map(is_number, row.cells)) else row
        return None

    def body(self, *, progress: bool = False) -> Iterator[Row]:
        """For a table with numbers: the rows below the header, or all if it has none."""
        start = self.header.line if self.header else 0
        return (row for row in self.rows(progress=progress) if row.line > start)

    @cached_property
    def width(self) -> int:
        """The commonest number of cells in a row."""
        counts = Counter(len(row.cells) for row in self.sample)
        return max(counts, key=lambda width: (counts[width], width), default=0)

    @cached_property
    def decimal_mark(self) -> str | None:
        """The mark of the numbers that can be read in only one way, if they agree."""
        marks = {
            mark
            for row in self.sample
            for cell in row.cells
            for mark in ".,"
            if mark in cell and is_number(cell) and not _THOUSANDS.fullmatch(cell)
        }
        return marks.pop() if len(marks) == 1 else None

    def number(self, row: Row, column: int) -> float:
        """The finite number in a cell. Anything else, or anything ambiguous, is an error."""
        cell = row.cell(column)
        if not cell:
            raise self.error(row, f"column {column + 1} has no number. Fill it, or remove the row.")
        plain = cell.replace(",", ".").replace("−", "-")
        if not is_number(cell) or not isfinite(float(plain)):
            raise self.error(row, f"{shown(cell)} is not a finite number. Write it like 0.75.")
        if _THOUSANDS.fullmatch(cell) and (self.decimal_mark or ".") not in cell:
            fix = f"Write {plain}0 or {plain.replace('.', '')}."
            raise self.error(row, f"{shown(cell)} may be a fraction or thousands. {fix}")
        return float(plain)

    def error(self, row: Row, message: str) -> UserError:
        return line_error(self.path, row.line, message)

    @cached_property
    def _empty_columns(self) -> list[int]:
        rows = list(islice(self._split(), SAMPLE))
        used = {column for row in rows for column, cell in enumerate(row.cells) if cell}
        return [column for column in range(max(used, default=0)) if column not in used]

    def _split(self, *, progress: bool = False) -> Iterator[Row]:
        lines = self._checked(files.read_lines(self.path, progress=progress))
        if self.delimiter == " ":
            rows = (Row(number, words(text)) for number, text in lines)
        else:
            rows = (self._cells(line, lines) for line in lines)
        filled = (row for row in rows if row.cells)
        return dropwhile(lambda row: sum(map(bool, row.cells)) < 2, filled)

    def _checked(self, lines: Iterable[Line]) -> Iterator[Line]:
        for number, text in lines:
            if not text.isascii() and files.UNDECODABLE.search(text):
                raise files.not_utf8(self.path, number)
            if "\0" in text:
                raise line_error(self.path, number, "this is binary data. Give a text file.")
            if not _DECLARATION.fullmatch(text):
                yield number, text

    def _cells(self, line: Line, following: Iterator[Line]) -> Row:
        number, text = line
        cells = text.split(self.delimiter)
        if '"' in text:
            # A quoted cell may go on in the next lines, which the reader then takes.
            texts = chain([text], (text for _, text in following))
            reader = csv.reader(texts, delimiter=self.delimiter, skipinitialspace=True, strict=True)
            try:
                cells = next(reader)
            except csv.Error:
                fix = 'Enclose the whole cell in quotes, and write a quote inside it as "".'
                raise line_error(self.path, number, f"a quote is not closed. {fix}") from None
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        return Row(number, cells)
