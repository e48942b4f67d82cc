"""Reading a file of vectors, whose format is told by its content."""

import re
from collections.abc import Iterator
from pathlib import Path

from app.errors import UserError
from builders.files import UNDECODABLE, line_error, read_head
from builders.sources import parquet
from builders.sources.batch import MAX_ROWS, Batch, Header
from builders.sources.binary import read_binary
from builders.sources.delimited import is_numbered_header, read_delimited
from builders.sources.text import is_value, read_plain
from builders.tables import find_delimiter, first_lines, words

__all__ = ["Batch", "read_vectors"]

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r\n?|\n|\Z)")


def read_vectors(path: Path) -> Iterator[Batch]:
    """The rows in file order, with their tokens as they are written. No batch is empty."""
    undecodable, any_rows = 0, False
    for batch in _reader(path):
        undecodable += batch.undecodable
        if batch.tokens:
            yield batch._replace(undecodable=undecodable)
            undecodable, any_rows = 0, True
    if not any_rows:
        raise UserError(f"{path} holds no vectors with a UTF-8 token. Download or save it again.")
    if undecodable:
        yield batch._replace(undecodable=undecodable)


def _reader(path: Path) -> Iterator[Batch]:
    head = read_head(path, "a file of vectors")
    if head.startswith(parquet.MAGIC) and b"\0" in head:
        return parquet.read_parquet(path)
    if match := _HEADER.match(head):
        header = Header(int(match[1]), int(match[2]))
        if header.rows > MAX_ROWS:
            problem = f"the header promises {header.rows:,} rows, and the limit is {MAX_ROWS:,}"
            raise line_error(path, 1, f"{problem}. Correct the header, or keep fewer rows.")
        is_binary = _is_binary(head[match.end() :], header)
        return read_binary(path, header) if is_binary else read_plain(path, header)
    lines = first_lines(path)
    delimiter = find_delimiter(lines)
    if _is_plain(lines, delimiter):
        return read_plain(path, None)
    return read_delimited(path, delimiter)


def _is_binary(body: bytes, header: Header) -> bool:
    text = body[: 1 << 16].decode(errors="surrogateescape")
    fields = body.lstrip().partition(b"\n")[0].split()
    values = [field.decode(errors="replace") for field in fields[1:][-header.dimensions :]]
    if len(values) == header.dimensions and all(map(is_value, values)):
        return False
    floats = text.partition(" ")[2][: 4 * header.dimensions + 64]
    return bool(re.search(r"[\0-\x08\x0b\x0c\x0e-\x1f]", floats) or UNDECODABLE.search(floats))


def _is_plain(lines: list[str], delimiter: str) -> bool:
    """Whether it is text with nothing of a spreadsheet: header, quoting or decimal commas."""
    rows = [words(line) for line in lines[:20]]
    if not rows or (delimiter in ",;" and not all(row[1:] and is_value(row[-1]) for row in rows)):
        return False
    if delimiter in ",;":  # tokens with commas in them, unless the numbers have them too
        return not any(field.endswith(delimiter) for row in rows for field in row[1:]) and not any(
            row[0].endswith(delimiter) and row[0] != delimiter for row in rows
        )
    if is_numbered_header([cell.strip() for cell in lines[0].rstrip().split(delimiter)]):
        return False
    return delimiter == " " or not (
        all(re.fullmatch(r'".+"', line.partition("\t")[0]) for line in lines)
        or any("\t\t" in line.rstrip() or line.startswith("\t") for line in lines[:1])
        or not all(row[1:] and is_value(row[-1]) for row in rows)
        or any("," in line.partition("\t")[2] for line in lines)
    )
