"""One open build: manifest, vocabulary, index and stored neighbours, checked as they join."""

import sqlite3
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from app.store.index import Index
from app.store.manifest import Manifest, damaged
from app.store.vocabulary import Vocabulary
from app.terms import Term

NEIGHBORS = "neighbors.npy"
NEIGHBOR = np.dtype([("score", "<f4"), ("row", "<i4")])


class Build:
    def __init__(self, folder: Path, *, verify: bool = False) -> None:
        """Opening takes the same time at any size, unless `verify` asks to hash every byte."""
        self.folder = folder
        self.id = folder.name
        self.manifest = manifest = Manifest.read(folder)
        manifest.check(folder, whole=verify)
        try:
            self.vocabulary = Vocabulary(folder)
            self.index = Index(folder, manifest.segments)
            # The nearest rows to each of the first rows, itself included, found at build time.
            self.neighbors = np.asarray(np.lib.format.open_memmap(folder / NEIGHBORS, mode="r"))
            counts = len(self.vocabulary), self.index.shape, self.neighbors.dtype
        except (RuntimeError, MemoryError, sqlite3.Error, OSError, ValueError, TypeError) as error:
            raise damaged(folder, "its files cannot be opened") from error
        if counts != (manifest.terms, (manifest.terms, manifest.dimensions), NEIGHBOR):
            raise damaged(folder, "its files disagree on the number of terms")
        self._rows = {(s.lang, s.fringe): range(s.start, s.stop) for s in manifest.segments}
        self._stops = [segment.stop for segment in manifest.segments]

    def verify(self) -> None:
        self.manifest.check(self.folder, whole=True)

    def rows(self, lang: str, *, fringe: bool = False) -> range:
        """The rows of a language, most frequent first; its fringe comes last."""
        core, rest = self._rows.get((lang, False)), self._rows.get((lang, True))
        if fringe and rest:
            return range((core or rest).start, rest.stop)
        return core or range(0)

    def terms(self, rows: Sequence[int]) -> list[Term]:
        segments, stops = self.manifest.segments, self._stops
        names = zip(rows, self.vocabulary.names(rows), strict=True)
        return [Term(segments[bisect_right(stops, row)].lang, name) for row, name in names]

    def rank(self, row: int) -> int | None:
        """A row's place in its language, from 1 for the most frequent, if frequencies are known."""
        lang = self.manifest.segments[bisect_right(self._stops, row)].lang
        return row - self.rows(lang, fringe=True).start + 1 if self.manifest.ranked else None
