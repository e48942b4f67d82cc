"""The SQLite vocabulary of a build, read-only.

Queries are plain SQL, since a lookup takes less time than SQLAlchemy takes to prepare one. Lists
go in and out as JSON, so that any number of terms costs one call and one release of the GIL.
"""

import sqlite3
import weakref
from collections.abc import Sequence
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

import orjson

VOCABULARY = "vocabulary.sqlite"

_ROWS = """
SELECT json_group_array((SELECT row FROM terms WHERE lang = ?1 AND name = value))
FROM json_each(?2)
"""
_NAMES = "SELECT json_group_array((SELECT name FROM terms WHERE row = value)) FROM json_each(?)"
_ENTRY = "SELECT json_array(sources, edges, spellings) FROM terms WHERE row = ?"
_COMPLETIONS = """
SELECT json_group_array(row) FROM (
    SELECT row FROM terms {index}
    WHERE lang = ?1 AND name >= ?2 AND name < ?2 || x'ff' AND row >= ?3 AND row < ?4
    ORDER BY row LIMIT ?5
)
"""
_SCANNED_FOR_COMPLETIONS = 4_000
_CONNECTIONS = 4


class Entry(NamedTuple):
    sources: list[int]
    edges: int
    spellings: list[str]


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        uri = f"{(folder / VOCABULARY).absolute().as_uri()}?mode=ro&immutable=1"
        # All connections open now, because the file may be pruned while it is still in use.
        self._idle: SimpleQueue[sqlite3.Connection] = SimpleQueue()
        for _ in range(_CONNECTIONS):
            connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
            weakref.finalize(self, connection.close)
            connection.execute("PRAGMA mmap_size = 2000000000")  # pages that all workers share
            self._idle.put(connection)

    def __len__(self) -> int:
        count: int = self._ask("SELECT json_quote(max(row) + 1) FROM terms")
        return count

    def rows(self, lang: str, names: Sequence[str]) -> list[int | None]:
        found: list[int | None] = self._ask(_ROWS, lang, orjson.dumps(names).decode())
        return found

    def names(self, rows: Sequence[int]) -> list[str]:
        found: list[str] = self._ask(_NAMES, orjson.dumps(list(rows)).decode())
        return found

    def entry(self, row: int) -> Entry:
        bits, edges, spellings = self._ask(_ENTRY, row)
        sources = [index for index in range(bits.bit_length()) if bits >> index & 1]
        return Entry(sources, edges, spellings.split("\n") if spellings else [])

    def completions(self, lang: str, prefix: str, within: range, count: int) -> list[int]:
        """The first rows whose names start with `prefix`."""
        # A common prefix fills the list from the first rows; a rare one has few entries to sort.
        plans = (
            ("NOT INDEXED", within[:_SCANNED_FOR_COMPLETIONS]),
            ("INDEXED BY terms_by_name", within),
        )
        for index, rows in plans:
            sql = _COMPLETIONS.format(index=index)
            found: list[int] = self._ask(sql, lang, prefix, rows.start, rows.stop, count)
            if len(found) == count:
                break
        return found

    def _ask(self, sql: str, *parameters: object) -> Any:
        connection = self._idle.get()
        try:
            return orjson.loads(connection.execute(sql, parameters).fetchone()[0])
        finally:
            self._idle.put(connection)
