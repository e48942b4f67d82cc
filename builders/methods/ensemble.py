"""The ensemble: Speer and Chin's steps in their order, with ours between them."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import polars as pl

from app.arrays import Floats, Rows, blocks, unit
from builders.arrays import ABSENT, assemble, single
from builders.methods import fill, inflections
from builders.methods.antonyms import push_apart
from builders.methods.association import association_matrix, is_antonym, is_negative, shares
from builders.methods.combine import Aligned, concatenate
from builders.methods.retrofit import retrofit, shift
from builders.methods.svd import WHITENING_TERMS, svd, whitening
from builders.progress import step
from builders.recipe import Ensemble

# What a graph says of Athens is little beside what text does, and it wrecks Athens : Greece.
_NAME_ANCHOR = 10.0


def fuse(sources: Sequence[Aligned], options: Ensemble, free_dimensions: int = 0) -> Floats:
    """One unit vector for each term that a source holds, and zeros for the other terms."""
    is_held = np.any([source.rows != ABSENT for source in sources], axis=0)
    held = np.flatnonzero(is_held)
    if options.whiten:
        for source in sources:
            _whiten(source)
    joined: Callable[[slice | Rows], Floats] = partial(concatenate, sources)
    if options.fill != "none" and len(sources) > 1:
        joined = fill.filled(
            sources, fill.linear if options.fill == "linear" else fill.locally_linear
        )
    dimensions = options.dimensions - free_dimensions

    if options.svd and not options.whiten:
        whole = assemble(len(is_held), lambda terms: unit(joined(terms)))  # the SVD reads it twice
        joined = lambda terms: single(whole[terms])  # noqa: E731
        project = svd(map(joined, blocks(len(whole))), dimensions)
    elif options.svd:
        project = whitening(unit(joined(held[:WHITENING_TERMS])), dimensions)
    else:
        project = unit

    def part(terms: slice) -> Floats:
        rows = np.flatnonzero(is_held[terms])
        projected = project(unit(joined(rows + terms.start)))
        vectors = np.zeros((len(is_held[terms]), projected.shape[1] + free_dimensions), np.float32)
        vectors[rows, : projected.shape[1]] = projected
        return vectors

    return assemble(len(is_held), part)


def refine(matrix: Floats, terms: pl.DataFrame, edges: pl.DataFrame, options: Ensemble) -> None:
    """Bring in what the graphs know, in place."""
    count, inner = len(terms), edges.filter(~pl.col("outer"))
    pulling = inner.filter(~is_negative).select("start", "end", pl.col("weight").cast(pl.Float32))
    if options.inflections:
        forms = inflections.find_inflections(terms)
        offsets = inflections.ending_offsets(matrix, forms)
        weight = pl.lit(options.relations.get("FormOf", 1), pl.Float32)
        pulling = pl.concat([pulling, forms.select("start", "end", weight=weight)])

    anchors = np.ones(count, np.float32)
    if options.anchor_names:
        anchors[terms["is_name"].to_numpy()] = _NAME_ANCHOR
        anchors[inner.filter("curated").select("start", "end").to_numpy()] = 1
    with step("Retrofit", options.steps) as advance:
        links = shares(association_matrix(pulling, count), options.damping)
        retrofit(
            matrix,
            links,
            anchors,
            steps=options.steps,
            self_loops=options.self_loops,
            advance=advance,
        )

    if options.inflections:
        inflections.restore_endings(matrix, forms, offsets)
    if options.antonyms:
        push_apart(matrix, association_matrix(inner.filter(is_antonym), count), options.antonyms)
    outer = association_matrix(edges.filter("outer"), count)
    shift(matrix, outer, np.flatnonzero(terms["outer"].to_numpy()))


def _whiten(source: Aligned) -> None:
    frequent = source.rows[source.rows != ABSENT][:WHITENING_TERMS]
    transform = whitening(single(source.matrix[frequent]))
    for block in blocks(len(source.matrix)):
        white = transform(single(source.matrix[block]))
        source.matrix[block, : white.shape[1]] = white
    source.matrix = source.matrix[:, : white.shape[1]]
