"""The SQLite vocabulary of a layer, read-only.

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

from app.terms import Policy

# A term that was moved has a later row of the same name.
_FIND = "SELECT {columns} FROM terms WHERE lang = ?1 AND name = {name} ORDER BY row DESC LIMIT 1"
_FIND_EACH = "SELECT json_group_array(json(({find}))) FROM json_each(?2)"
_NAMES = """
SELECT json_group_array(json_array(name, {label})) FROM json_each(?) CROSS JOIN terms ON row = value
"""
_RECORD = "SELECT json_array(sources, edges, spellings) FROM terms WHERE row = ?"
_COMPLETIONS = """
SELECT json_group_array(row) FROM (
    SELECT row FROM terms {index}
    WHERE lang = ?1 AND name >= ?2 AND name < ?2 || x'ff' AND row >= ?3 AND row < ?4
    ORDER BY row LIMIT ?5
)
"""
_HAS_LABELS = "SELECT json_quote(count(*)) FROM pragma_table_info('terms') WHERE name = 'label'"
_SCANNED_FOR_COMPLETIONS = 4_000
_CONNECTIONS = 4
_FEW = 3  # names, which are found one by one in less time than their JSON takes


class Record(NamedTuple):
    sources: list[int]
    edges: int
    spellings: list[str]


class Vocabulary:
    def __init__(self, path: Path, policy: Policy) -> None:
        uri = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
        # All connections open now, because the file may be pruned while it is still in use.
        self._idle: list[sqlite3.Connection] = []  # a stack, so that the warmest is used again
        self._turns: SimpleQueue[None] = SimpleQueue()
        for _ in range(_CONNECTIONS):
            connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
            weakref.finalize(self, connection.close)
            connection.execute("PRAGMA mmap_size = 2000000000")  # pages that all workers share
            self._idle.append(connection)
            self._turns.put(None)
        self.stop: int = self._ask("SELECT json_quote(max(row) + 1) FROM terms")
        stored = "label" if self._ask(_HAS_LABELS) else "NULL"  # format 1 has none
        spaced = "NULL" if policy == "verbatim" else "nullif(trim(replace(name, '_', ' ')), '')"
        label = f"coalesce({stored}, {spaced}, name)"
        self._names = _NAMES.format(label=label)
        self._find = _FIND.format(columns=f"row, {label}", name="?2")
        self._find_each = _FIND_EACH.format(
            find=_FIND.format(columns=f"json_array(row, {label})", name="value")
        )

    def find(self, lang: str, names: Sequence[str]) -> list[tuple[int, str] | None]:
        """Each name's row and label."""
        if len(names) <= _FEW:
            return [self._row(self._find, (lang, name)) for name in names]
        return self._ask(self._find_each, lang, orjson.dumps(names).decode())  # type: ignore[no-any-return]

    def names(self, rows: Sequence[int]) -> list[tuple[str, str]]:
        """Each row's name and label."""
        return self._ask(self._names, orjson.dumps(list(rows)).decode())  # type: ignore[no-any-return]

    def record(self, row: int) -> Record:
        bits, edges, spellings = self._ask(_RECORD, row)
        sources = [index for index in range(bits.bit_length()) if bits >> index & 1]
        return Record(sources, edges, spellings.split("\n") if spellings else [])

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
        return orjson.loads(self._row(sql, parameters)[0])

    def _row(self, sql: str, parameters: Sequence[object]) -> Any:
        self._turns.get()
        connection = self._idle.pop()
        try:
            return connection.execute(sql, parameters).fetchone()
        finally:
            self._idle.append(connection)
            self._turns.put(None)
