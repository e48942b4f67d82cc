"""One open build: its layers as one run of rows, checked as they join."""

import sqlite3
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from app.arrays import Floats, Rows
from app.store.index import Index
from app.store.layer import Layer
from app.store.manifest import Manifest, Segment, damaged
from app.store.rows import NEIGHBOR, Records, read_records
from app.store.vocabulary import Record
from app.terms import Term

NEIGHBORS = "neighbors.npy"


class Entry(NamedTuple):
    """A term that a build holds."""

    row: int
    term: Term
    label: str


class Build:
    def __init__(
        self, folder: Path, manifest: Manifest | None = None, *, verify: bool = False
    ) -> None:
        """Opening reads little, unless `verify` asks to hash every byte.

        The builder gives the `manifest` of a build that it has yet to finish.
        """
        self.folder = folder
        self.id = folder.name
        self.manifest = manifest = manifest or Manifest.read(folder)
        manifest.check(folder, whole=verify)
        try:
            runs = groupby(manifest.segments, lambda segment: segment.layer)
            self.layers = [Layer(folder, list(run), manifest.policy) for _, run in runs]
            tables = [layer.rows for layer in self.layers]
            self.rows = np.concatenate(tables) if tables[1:] else tables[0]
            self.index = Index(folder, self.layers, manifest)
            # The best rows for each of the first rows, itself and removed ones included.
            self.neighbors = read_records(folder / NEIGHBORS, NEIGHBOR)
        except (RuntimeError, MemoryError, sqlite3.Error, OSError, ValueError, TypeError) as error:
            raise damaged(folder, "its files cannot be opened, or do not fit together") from error
        self.standardize = manifest.standardizer
        self.removed = frozenset(manifest.removed)
        self._lengths, self._ranks = self.rows["length"], self.rows["rank"]
        self._stops = [segment.stop for segment in manifest.segments]
        self._langs = [segment.lang for segment in manifest.segments]

    def verify(self) -> None:
        self.manifest.check(self.folder, whole=True)

    def find(self, lang: str, names: Sequence[str]) -> list[Entry | None]:
        """The entry of each standardized name."""
        found: list[tuple[int, str] | None] = [None] * len(names)
        for layer in self.layers:
            if lang in layer.languages:
                newer = layer.vocabulary.find(lang, names)
                found = (
                    [n or o for n, o in zip(newer, found, strict=True)] if layer.start else newer
                )
        return [
            Entry(held[0], Term(lang, name), held[1])
            if held and held[0] not in self.removed
            else None
            for name, held in zip(names, found, strict=True)
        ]

    def find_terms(self, terms: Sequence[Term]) -> list[Entry | None]:
        """The same for terms of any languages."""
        if len({lang for lang, _ in terms}) == 1:
            return self.find(terms[0].lang, [name for _, name in terms])
        names = defaultdict(list)
        for lang, name in terms:
            names[lang].append(name)
        found = {lang: iter(self.find(lang, names[lang])) for lang in names}
        return [next(found[lang]) for lang, _ in terms]

    def entries(self, rows: Sequence[int]) -> list[Entry]:
        return [Entry(row, *named) for row, named in zip(rows, self.names(rows), strict=True)]

    def names(self, rows: Sequence[int]) -> list[tuple[Term, str]]:
        """Each row's term and label."""
        layer = self._layer_of_all(rows)
        names = layer.vocabulary.names(rows) if layer else self._names_across_layers(rows)
        langs, stops = self._langs, self._stops
        return [
            (Term(langs[bisect_right(stops, row)], name), label)
            for row, (name, label) in zip(rows, names, strict=True)
        ]

    def vectors(self, rows: Sequence[int] | Rows) -> Floats:
        """Of unit length."""
        layer, rows = self._layer_of_all(rows), np.asarray(rows, np.int64)
        if layer:
            vectors = layer.matrix.read(rows - layer.start if layer.start else rows)
        else:
            vectors = np.empty((len(rows), self.manifest.dimensions), np.float32)
            for layer in self.layers:
                if (own := (layer.start <= rows) & (rows < layer.stop)).any():
                    vectors[own] = layer.matrix.read(rows[own] - layer.start)
        vectors /= self._lengths[rows].reshape(-1, 1)
        return vectors

    def by_frequency(self, lang: str, *, fringe: bool = False) -> Rows:
        """The rows of a language, most frequent first; its fringe comes last."""
        parts = self.index.pool(lang, fringe).parts
        runs = [part.rows() for part in sorted(parts, key=lambda p: p.segment.fringe)]
        rows = np.concatenate([np.empty(0, np.int64), *runs])
        core = sum(part.count for part in parts if not part.segment.fringe)
        return rows[np.lexsort([self._ranks[rows], np.arange(len(rows)) >= core])]

    def completions(self, lang: str, prefix: str, count: int, *, fringe: bool) -> list[int]:
        """The most frequent rows whose names start with `prefix`."""
        rows = [
            row
            for part in self.index.pool(lang, fringe).parts
            for row in part.layer.vocabulary.completions(
                lang, prefix, part.span, count + len(part.span) - part.count
            )
            if row not in self.removed
        ]
        return self.by_rank(rows)[:count]

    def by_rank(self, rows: Iterable[int]) -> list[int]:
        return sorted(rows, key=self._ranks.item)

    def rank(self, row: int) -> int | None:
        """A row's place in its language, from 1 for the most frequent, if frequencies are known."""
        return self._ranks.item(row) if self.manifest.ranked else None

    def segment(self, row: int) -> Segment:
        return self.manifest.segments[bisect_right(self._stops, row)]

    def record(self, row: int) -> Record:
        return self.layers[self.segment(row).layer].vocabulary.record(row)

    def edges(self, row: int) -> Records:
        return np.concatenate([layer.edges_of(row) for layer in self.layers])

    def _layer_of_all(self, rows: Sequence[int] | Rows) -> Layer | None:
        """The one layer that holds all of these rows, as it does for most queries."""
        if len(self.layers) == 1 or not len(rows):
            return self.layers[0]
        least, most = (
            (rows.min(), rows.max()) if isinstance(rows, np.ndarray) else (min(rows), max(rows))
        )
        layer = self.layers[self.segment(most).layer]
        return layer if layer.start <= least else None

    def _names_across_layers(self, rows: Sequence[int]) -> list[tuple[str, str]]:
        """One query for each layer that holds any of the rows, and the names in their order."""
        numbers, own = [self.segment(row).layer for row in rows], defaultdict(list)
        for number, row in zip(numbers, rows, strict=True):
            own[number].append(row)
        results = {n: iter(self.layers[n].vocabulary.names(own[n])) for n in own}
        return [next(results[number]) for number in numbers]
