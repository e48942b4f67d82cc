"""A build while it is being written: a first layer or a base, and then each step of growth."""

import os
import shutil
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from app.arrays import Floats
from app.errors import UserError
from app.space.space import Space
from app.store.build import NEIGHBORS, Build
from app.store.layer import FILES, Layer
from app.store.manifest import FORMAT, MANIFEST, Checksum, Growth, Manifest, Segment, layer_file
from app.store.pool import Pool
from app.store.rows import NEIGHBOR, Records
from builders.core.addition import Addition
from builders.core.edges import relation_name
from builders.core.terms import LANG, NAME
from builders.output.compressed import write_compressed
from builders.output.depth import UNMEASURED, measure_depths
from builders.output.layer import SMALL, as_records, write_layer, write_records
from builders.output.neighbors import write_neighbors
from builders.output.placing import place_edges, place_terms

_MOST_RELATIONS = 256
_UNMOVED = 1 - 1e-5


class Draft:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self.manifest = manifest

    @classmethod
    def on(cls, base: Build, folder: Path) -> Self:
        """Hard links share the base's files, and keep them when the base is removed."""
        # These may be copied under new checksums, which would hide any damage.
        top = len(base.layers) - 1
        copied = {NEIGHBORS, *(layer_file(name, top) for name in FILES if top)}
        files = {name: base.manifest.files[name] for name in copied}
        base.manifest.model_copy(update={"files": files}).check(base.folder, whole=True)
        for name in base.manifest.files:
            try:
                os.link(base.folder / name, folder / name)
            except OSError:  # the file system has no links, or the base is another user's
                shutil.copyfile(base.folder / name, folder / name)
        return cls(folder, base.manifest.model_copy(update={"format": FORMAT}, deep=True))

    def open(self) -> Build:
        return Build(self.folder, self.manifest.model_copy(update={"files": {}}))

    def space(self) -> Space:
        return Space("the space", self.open())

    def start(self, terms: pl.DataFrame, matrix: Floats, edges: pl.DataFrame) -> None:
        """Write the first layer. The ends of `edges` are positions in `matrix`."""
        # Each filter is a range of rows: by language, ours first, with each one's fringe last.
        held = pl.col("in_file").cast(pl.Int32).sum().over("lang")
        is_ours = (pl.col("lang") == self.manifest.lang) & (held > 0)
        terms = terms.with_columns(LANG, NAME).sort(~is_ours, -held, "lang", "fringe", "position")
        terms = terms.with_columns(rank=pl.int_range(1, pl.len() + 1).over("lang"))
        self.manifest.lang = terms["lang"][0]
        rows = np.full(len(matrix), -1, np.int32)
        rows[terms["position"]] = np.arange(len(terms))
        edges = edges.with_columns(start=rows[edges["start"]], end=rows[edges["end"]])
        write_records(self.folder / NEIGHBORS, np.empty((0, 0), NEIGHBOR))
        self._write(terms, matrix, self._records(edges))

    def index(self, stored_terms: int) -> None:
        """Finish the first layer. Apart from `start`, so that its matrix can be freed between."""
        first = self.manifest.segments[0]
        self._index(0, 0 if first.fringe else len(first.rows[:stored_terms]))

    def grow(self, addition: Addition) -> None:
        build, manifest = self.open(), self.manifest
        terms = place_terms(build, addition)
        replaced = terms.drop_nulls("old")
        gone = [entry.row for entry in build.find_terms(addition.removed) if entry]
        start = manifest.rows
        manifest.growth.append(
            Growth(
                build=self.folder.name,
                inputs=addition.reports,
                start=start,
                stop=start + len(terms),
                added=len(terms) - len(replaced),
                moved=int((replaced["cosine"] < _UNMOVED).sum()),
                removed=len(gone),
            )
        )
        manifest.removed = sorted({*manifest.removed, *gone, *replaced["old"]})
        manifest.distinct = [term for term in manifest.distinct if term not in addition.removed]
        if len(terms):
            edges = self._records(place_edges(build, terms, addition.edges))
            top = build.layers[-1]
            is_small = top.start and len(top.rows) + len(terms) <= SMALL
            self._write(terms, addition.matrix, edges, top if is_small else None)
            self._index(start, len(build.neighbors))
        if not manifest.terms:
            raise UserError("That would remove every term. To delete a space, use `remove`.")

    def finish(self) -> None:
        """The base's checksums stand for the files that are shared, so damage to one shows."""
        known = self.manifest.files
        self.manifest.files = {
            path.name: known.get(path.name) or Checksum.of(path)
            for path in sorted(self.folder.iterdir())
            if path.name != MANIFEST
        }
        self.manifest.write(self.folder)

    def _records(self, edges: pl.DataFrame) -> Records:
        edges = edges.filter(pl.col("start") >= 0, pl.col("end") >= 0)
        counts = edges.group_by(relation_name).len().sort(-pl.col("len").cast(int), "relation")
        names = dict.fromkeys([*self.manifest.relations, *counts["relation"]])
        self.manifest.relations = list(names)[:_MOST_RELATIONS]
        return as_records(edges, self.manifest.relations)

    def _write(
        self,
        terms: pl.DataFrame,
        matrix: Floats,
        edges: Records,
        earlier: Layer | None = None,
    ) -> None:
        manifest, segments = self.manifest, self.manifest.segments
        start = manifest.rows if segments else 0
        number = segments[-1].layer + (not earlier) if segments else 0
        terms = terms.with_row_index("row", start)
        write_layer(self.folder, number, terms, matrix, edges, earlier)
        for (lang, fringe), run in terms.group_by("lang", "fringe", maintain_order=True):
            stop = start + len(run)
            new = Segment(lang=lang, fringe=fringe, start=start, stop=stop, layer=number)
            if segments and segments[-1].file == new.file:  # the same run goes on
                new.start = segments.pop().start
            segments.append(new)
            start = stop
        manifest.dimensions = matrix.shape[1]
        manifest.has_confidence |= bool((terms["confidence"] < 0.995).any())
        manifest.has_pos |= bool((terms["pos"] > 0).any())
        manifest.distinct += terms.filter("distinct").select("lang", "name").rows()
        for name in NEIGHBORS, *(layer_file(name, number) for name in FILES):
            manifest.files.pop(name, None)

    def _index(self, start: int, stored_terms: int) -> None:
        """Make the rows from `start` on quick to search, and store the neighbours they give."""
        build, exact_up_to = self.open(), self.manifest.recipe["index"]["exact_up_to"]
        large = [
            s for s in build.manifest.segments if s.start >= start and len(s.rows) > exact_up_to
        ]
        for segment in large:
            write_compressed(self.folder / segment.file, build.layers[segment.layer], segment)
            segment.depths = UNMEASURED
        build = self.open()
        for segment in large:
            measure_depths(build, segment)
        parts = build.index.pool(self.manifest.lang).parts
        if new := [part.since(start) for part in parts if part.span.stop > start]:
            write_neighbors(build, stored_terms, Pool(new))
