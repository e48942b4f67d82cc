"""Numbers for the terms of very large graphs.

ConceptNet names twenty million terms, most of them once. Edges hold 64-bit hashes of their ends,
and the text waits, compressed, until the fringe filter has chosen the few that matter.
"""

from collections.abc import Iterator
from io import BytesIO

import numpy as np
import polars as pl

from app.arrays import Mask, Rows, blocks

_FOUND_AT_ONCE = 500_000
_BATCHES_AT_ONCE = 12


def ids_of(terms: pl.DataFrame) -> Rows:
    return terms["uri"].hash().to_numpy()


class Names:
    def __init__(self) -> None:
        self._packed: list[bytes] = []

    def add(self, uris: pl.Series) -> pl.Series:
        """The id of each term. A null stays null."""
        table = uris.to_frame("uri")
        table.drop_nulls().write_ipc(packed := BytesIO(), compression="zstd")
        self._packed.append(packed.getvalue())
        return table.select(pl.when(pl.col("uri").is_not_null()).then(pl.col("uri").hash()))["uri"]

    def find(self, ids: "Tally", *conditions: pl.Expr) -> Iterator[pl.DataFrame]:
        """The terms with these ids that meet the conditions, as columns `uri`. Terms may repeat."""
        found: list[str] = []
        # The more ids are sought at once, the less of the tally each of them has to search.
        for group in blocks(len(self._packed), _BATCHES_AT_ONCE):
            table = pl.concat(map(pl.read_ipc, self._packed[group]))
            wanted = table.filter(ids.holds(ids_of(table))).filter(True, *conditions)
            # Through Python's strings, since a filtered column keeps all of its batch's text.
            found += wanted["uri"].to_list()
            if len(found) > _FOUND_AT_ONCE:
                yield pl.DataFrame({"uri": found})
                found = []
        yield pl.DataFrame({"uri": found}, {"uri": pl.String})


class Tally:
    """How often each id is mentioned."""

    def __init__(self, *mentions: Rows | pl.Series) -> None:
        self._sorted = np.concatenate(mentions)
        self._sorted.sort()

    @classmethod
    def of_ends(cls, edges: pl.DataFrame) -> "Tally":
        return cls(edges["start"], edges["end"])

    def count(self, ids: Rows | pl.Series) -> Rows:
        order = np.argsort(ids := np.asarray(ids))  # searches in order stay within the cache
        counts = np.empty(len(ids), np.int32)
        ids = ids[order]
        counts[order] = self._sorted.searchsorted(ids, "right") - self._sorted.searchsorted(ids)
        return counts

    def holds(self, ids: Rows | pl.Series) -> Mask:
        return self.count(ids) > 0

    def at_least(self, times: int) -> Rows:
        later = self._sorted[times - 1 :]
        return later.compress(later == self._sorted[: len(later)])
