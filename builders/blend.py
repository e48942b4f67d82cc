"""From a recipe to vectors: load, line up, combine."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from app.arrays import Floats, Mask, blocks
from app.errors import UserError
from app.settings import Settings
from app.store.manifest import Input
from builders.arrays import ABSENT, assemble, positions
from builders.catalog import Catalog
from builders.graphs.network import Network, read_network
from builders.methods import doubt
from builders.methods.association import weighted
from builders.methods.combine import Aligned, average, concatenate
from builders.methods.ensemble import fuse, refine
from builders.progress import step
from builders.recipe import Recipe
from builders.sources.encoded import dictionary_terms, encode_definitions, encode_terms
from builders.sources.load import load_file
from builders.sources.source import Source
from builders.terms import LANG, join_terms, spellings


@dataclass
class Ingredients:
    sources: list[Source]  # in the recipe's order
    network: Network  # its terms are the whole vocabulary


@dataclass
class Blend:
    terms: (
        pl.DataFrame
    )  # uri, position (its row of the matrix), in_file, fringe, and what SQLite holds
    matrix: Floats
    ranked: bool
    filled: bool
    sources: list[Input]
    graphs: list[Input]

    def take_matrix(self) -> Floats:
        matrix, self.matrix = self.matrix, np.empty(0)
        return matrix


def gather(recipe: Recipe, settings: Settings) -> Ingredients:
    """Read the files, then the graphs, and then encode the vocabulary that those make."""
    locate = Catalog(settings).locate
    sources = {
        number: load_file(locate(entry.file), entry, recipe)
        for number, entry in enumerate(recipe.sources)
        if entry.file
    }
    files = list(sources.values())
    terms = join_terms(files, shared_only=recipe.vocabulary == "shared")
    terms = terms.with_columns(spellings(files, terms))
    if languages := [lang for entry in recipe.sources for lang in entry.dictionaries]:
        headwords = dictionary_terms(languages, recipe.terms).to_frame().with_columns(in_file=False)
        terms = pl.concat([terms, headwords], how="diagonal").unique(
            "uri", keep="first", maintain_order=True
        )
    network = read_network([locate(graph.file) for graph in recipe.graphs], terms, recipe)
    for number, entry in enumerate(recipe.sources):
        if entry.definitions:
            wordnet = locate(entry.definitions).path
            sources[number] = encode_definitions(
                entry, wordnet, network.terms, recipe.terms, settings.cache
            )
        elif entry.encoder:
            sources[number] = encode_terms(entry, network.terms, settings.cache)
    return Ingredients([sources[number] for number in sorted(sources)], network)


def blend(recipe: Recipe, ingredients: Ingredients) -> Blend:
    """Takes the sources out of `ingredients`, to free them as soon as they are combined."""
    network, terms = ingredients.network, ingredients.network.terms
    reports = [source.report for source in ingredients.sources]
    ranked = any(source.ranked for source in ingredients.sources)
    sources = _align(recipe, ingredients.sources, terms)
    ingredients.sources = []
    holders = sum((source.rows != ABSENT).astype(np.int64) << n for n, source in enumerate(sources))

    if recipe.method == "ensemble":
        # Keys that are not language have no inflections or names, and their order is no frequency.
        is_language = recipe.terms != "verbatim"
        options = recipe.ensemble.model_copy()
        options.inflections &= recipe.terms == "forms"
        options.anchor_names &= is_language
        doubts = is_language and options.doubt and len(terms) > doubt.CERTAIN_RANK
        doubts = doubts and options.dimensions > 2 * doubt.FREE_DIMENSIONS
        with step("Fuse the sources"):
            matrix = fuse(sources, options, doubt.FREE_DIMENSIONS * bool(doubts))
        del sources
        graph_weights = [graph.weight for graph in recipe.graphs]
        refine(matrix, terms, weighted(network.edges, graph_weights, options.relations), options)
        if doubts:
            doubt.add_doubt(matrix, 1 - options.doubt * _rarity(terms, ranked))
    else:
        combine = average if recipe.method == "average" else concatenate
        matrix = assemble(len(terms), partial(combine, sources))

    placed = np.concatenate([matrix[block].any(axis=1) for block in blocks(len(matrix))])
    _account(network, reports, holders, placed)
    terms = terms.with_row_index("position").with_columns(
        sources=holders, fringe=~pl.col("connected") & pl.Series(holders == 0)
    )
    is_filled = recipe.method == "ensemble" and recipe.ensemble.fill != "none"
    return Blend(terms.filter(placed), matrix, ranked, is_filled, reports, network.reports)


def _align(recipe: Recipe, sources: Sequence[Source], terms: pl.DataFrame) -> list[Aligned]:
    aligned = [
        Aligned(source.matrix, positions(terms["uri"], source.terms["uri"]), entry.weight)
        for source, entry in zip(sources, recipe.sources, strict=True)
    ]
    unwanted = np.any([source.rows == ABSENT for source in aligned], axis=0)
    if unwanted.all():
        raise UserError("No term is in all of the sources. Raise their limits, or leave one out.")
    if recipe.vocabulary == "union":
        unwanted &= recipe.ensemble.unshared == "in-graph"
        unwanted &= terms["edges"].to_numpy() == 0
    for source, original in zip(aligned, sources, strict=True):
        source.rows[unwanted] = ABSENT
        if lost := len(original.terms) - int((source.rows != ABSENT).sum()):
            original.report.dropped["not in every source"] = lost
    return aligned


def _rarity(terms: pl.DataFrame, ranked: bool) -> Floats:
    columns = terms.select(
        ranks=pl.int_range(1, pl.len() + 1).over(LANG) if ranked else pl.lit(1),
        edges="edges",
        in_file="in_file",
        covered=pl.col("in_file").any().over(LANG),
    )
    return doubt.rarity(*(column.to_numpy() for column in columns))


def _account(network: Network, sources: Sequence[Input], holders: Floats, placed: Mask) -> None:
    """Count what ended up with no vector. A graph that adds no edge is an error."""
    if not placed.any():
        raise UserError("The sources cancel each other out. Concatenate them, or weigh them apart.")
    for number, report in enumerate(sources):
        if cancelled := int((holders[~placed] >> number & 1).sum()):
            report.dropped["cancelled out"] = cancelled
    for number, report in enumerate(network.reports):
        ends = network.edges.filter(pl.col("graph") == number).select("start", "end").to_numpy()
        used = int(placed[ends].all(axis=1).sum())
        if used < len(ends):
            report.dropped["no path to a source"] = len(ends) - used
        if not used:
            causes = ", ".join(f"{count:,} for {cause}" for cause, count in report.dropped.items())
            raise UserError(
                f"{report.name} adds no edge: of {report.read:,}, it lost {causes}. Check that it "
                "names terms that the sources hold, or lower [ensemble.fringe] in a recipe."
            )
