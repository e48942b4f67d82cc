"""All of a recipe's graphs as one network over standardized terms, with the fringe filtered.

ConceptNet names twenty million terms, most of them once. Edges hold 64-bit hashes of their ends,
so that only the terms that pass the filter need to be kept and compared as text.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO

import numpy as np
import polars as pl

from app.arrays import Mask, Rows
from app.store.manifest import Input
from app.terms import is_term, standardize
from builders.arrays import ABSENT, positions
from builders.catalog import Located
from builders.graphs.read import read_graph
from builders.methods.association import is_negative, scaled
from builders.progress import step
from builders.recipe import Fringe, GraphEntry, Recipe
from builders.terms import LANG, WORDS

_NO_EDGES = pl.DataFrame(
    schema={
        "start": pl.Int32,
        "end": pl.Int32,
        "relation": pl.Categorical,
        "weight": pl.Float32,
        "graph": pl.UInt16,
        "curated": pl.Boolean,
        "outer": pl.Boolean,
    }
)


@dataclass
class Network:
    # The terms given, and then the graphs' own. Adds the columns `edges`, a count; `connected`,
    # for those with enough of them; and `outer`, for those kept although they fail the filter.
    terms: pl.DataFrame
    edges: pl.DataFrame  # as _NO_EDGES; `start` and `end` are rows of `terms`
    reports: list[Input]


def read_network(graphs: Sequence[Located], terms: pl.DataFrame, recipe: Recipe) -> Network:
    if not graphs:
        return Network(terms.with_columns(edges=0, connected=False, outer=False), _NO_EDGES, [])
    names: list[bytes] = []
    tables, reports = [], []
    for number, (located, entry) in enumerate(zip(graphs, recipe.graphs, strict=True)):
        table, report = _read(located, entry, recipe, names)
        tables.append(table.with_columns(graph=pl.lit(number, pl.UInt16)))
        reports.append(report)
    with step("Filter the fringe"):
        terms, edges = _filter(
            pl.concat(tables, rechunk=False), names, terms, recipe.ensemble.fringe
        )
    for number, (table, report) in enumerate(zip(tables, reports, strict=True)):
        if filtered := len(table) - int((edges["graph"] == number).sum()):
            report.dropped["fringe"] = filtered
    return Network(terms, scaled(edges), reports)


def _read(
    located: Located, entry: GraphEntry, recipe: Recipe, names: list[bytes]
) -> tuple[pl.DataFrame, Input]:
    """One graph's edges between hashes. Each batch's terms are added to `names`, compressed."""
    graph, lang = read_graph(located.path, entry.format), entry.lang or recipe.lang
    tables, read = [], 0
    for batch in graph.batches:
        texts = pl.concat([batch["start"], batch["end"]]).unique()
        terms = (standardize(text, lang, recipe.terms) for text in texts.to_list())
        uris = pl.Series(
            "uri", [t.uri if t.name and is_term(t.name) else None for t in terms], pl.String
        )
        ids = uris.hash().zip_with(uris.is_not_null(), pl.Series([None], dtype=pl.UInt64))
        uris.drop_nulls().to_frame().write_ipc(packed := BytesIO(), compression="lz4")
        names.append(packed.getvalue())
        edges = batch.with_columns(
            pl.col("start", "end").replace_strict(texts, ids),
            pl.col("relation", "dataset").cast(pl.Categorical),
        )
        tables.append(edges.filter(pl.col("start") != pl.col("end"), pl.col("weight") > 0))
        read += len(batch)
    table = pl.concat(tables, rechunk=False).with_columns(
        curated=graph.format == "edges" if entry.curated is None else entry.curated,
        filtered=graph.format == "conceptnet",
    )
    dropped = {"loops, blanks or no weight": read - len(table)} if read > len(table) else {}
    return table, Input(name=located.name, read=read, dropped=dropped)


def _filter(
    edges: pl.DataFrame, names: list[bytes], terms: pl.DataFrame, rule: Fringe
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Speer and Chin, section 3.4: ConceptNet's terms need enough edges, and few words."""
    asserted, others = _ends(edges.filter("filtered")), _ends(edges.filter(~pl.col("filtered")))
    given = terms["uri"].hash().to_numpy()
    spared = np.union1d(given, others) if rule.spare_source_terms else others[:0]

    def enough(table: pl.DataFrame, counts: Rows) -> pl.Series:
        needed = pl.when(LANG == "en").then(rule.english_edges).otherwise(rule.other_edges)
        return table.select((pl.Series(counts) >= needed) & (rule.words >= WORDS)).to_series()

    least = min(rule.english_edges, rule.other_edges)
    often = asserted[least - 1 :][asserted[least - 1 :] == asserted[: len(asserted) - least + 1]]
    candidates = _named(names, np.union1d(often, others))
    ids = candidates["uri"].hash().to_numpy()
    passes = enough(candidates, _count(ids, asserted)).to_numpy()
    allowed = np.union1d(ids[passes], spared)
    start, end = (_among(edges[column], allowed) for column in ("start", "end"))
    inner = ~edges["filtered"].to_numpy() | (start & end)

    # One step past the filter, a term can still take its vector from its neighbours.
    reaching = edges.filter(~inner & (start | end) & bool(rule.propagate), ~is_negative)
    core = pl.concat(
        [terms.select("uri"), candidates.filter(_among(ids, _ends(edges.filter(inner))))]
    )
    core = core.unique(maintain_order=True)
    outer = _named(names, np.setdiff1d(_ends(reaching), core["uri"].hash().to_numpy()), rule.words)
    # Lookup composes a phrase from its words, which tells more than a single edge does.
    composed = LANG.is_in(terms.filter("in_file").select(LANG.unique()).to_series().implode())
    outer = outer.filter(~composed | (WORDS == 1))

    def counted(table: pl.DataFrame) -> pl.DataFrame:
        ids = table["uri"].hash().to_numpy()
        counts = _count(ids, asserted) + _count(ids, others)
        return table.with_columns(edges=counts, connected=enough(table, counts))

    by_use = -pl.col("edges"), pl.col("uri").str.len_chars(), "uri"
    terms = pl.concat([terms, core[len(terms) :].with_columns(in_file=False)], how="diagonal")
    in_files, rest = (counted(terms.filter(pl.col("in_file") == held)) for held in (True, False))
    outer = counted(outer).sort(WORDS, *by_use).head(rule.propagate).sort(*by_use)
    outer = outer.with_columns(in_file=False, connected=False, outer=True)
    terms = pl.concat([in_files, rest.sort(*by_use), outer], how="diagonal")
    terms = terms.with_columns(pl.col("outer", "is_name").fill_null(False))

    edges = pl.concat([edges.filter(inner), reaching])
    ids, is_outer = terms["uri"].hash(), terms["outer"].to_numpy()
    starts, ends = positions(edges["start"], ids), positions(edges["end"], ids)
    edges = edges.with_columns(start=starts, end=ends, outer=is_outer[starts] | is_outer[ends])
    is_inner = pl.int_range(pl.len()) < int(inner.sum())
    kept = edges.filter(starts != ABSENT, ends != ABSENT, is_inner | pl.col("outer"))
    return terms, kept.drop("filtered")


def _ends(edges: pl.DataFrame) -> Rows:
    """Every mention of a term, sorted."""
    ends = np.concatenate([edges["start"].to_numpy(), edges["end"].to_numpy()])
    ends.sort()
    return ends


def _count(ids: Rows, mentions: Rows) -> Rows:
    return mentions.searchsorted(ids, "right") - mentions.searchsorted(ids, "left")


def _among(ids: pl.Series | Rows, known: Rows) -> Mask:
    return pl.Series(ids).is_in(pl.Series(known).implode()).to_numpy()


def _named(names: list[bytes], wanted: Rows, words: int | None = None) -> pl.DataFrame:
    """The terms that have these hashes, which are sorted."""
    tables = (pl.read_ipc(packed) for packed in names)
    short = (table.filter(words is None or words >= WORDS) for table in tables)
    found = [table.filter(_count(table["uri"].hash().to_numpy(), wanted) > 0) for table in short]
    return pl.concat(found).unique()
