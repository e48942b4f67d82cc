"""The ends of edges as terms, and what graphs tell of them: their labels and parts of speech."""

from collections import Counter

import polars as pl

from app.store.manifest import Input
from app.store.rows import POS_BITS
from app.terms import is_term
from app.terms.policies import Standardizer, parse
from builders.core.terms import LANG, WORDS, as_label
from builders.graphs.names import Names
from builders.graphs.read import Graph
from builders.inputs.relations import DEFINITION
from builders.recipes.model import GraphEntry

_POS = dict(zip("nvar", POS_BITS.values(), strict=True)) | {"s": POS_BITS["adjective"], "": 0}
_NODE = {"uri": pl.String, "label": pl.String, "pos": pl.UInt8}
_PLAIN_URI = (
    r"^(?<uri>/c/(?<lang>[a-z]{2,3})/[a-z0-9]{1,30}(?:_[a-z0-9]{1,30}){0,5})(?:/(?<pos>[nvasr]))?$"
)


def read_nodes(
    texts: pl.Series, entry: GraphEntry, lang: str, standardize: Standardizer
) -> pl.DataFrame:
    """For each text its uri, which is null for no wanted term, its label and its pos."""
    is_verbatim = standardize.policy == "verbatim"

    def node(text: str) -> tuple[str | None, str | None, int]:
        # Readers mark parts of speech in a URI, whatever the policy.
        language, spelt, pos = parse(text, entry.lang or lang, "forms")
        term = standardize(spelt, language)
        is_wanted = not entry.languages or term.lang in entry.languages
        label = None if is_verbatim or spelt == term.name else as_label(spelt, term.name)
        return term.uri if is_wanted and term.name and is_term(term.uri) else None, label, _POS[pos]

    # Most of ConceptNet's twenty million URIs are plainly standard, and need no call of Python.
    parts = texts.str.extract_groups(_PLAIN_URI).struct.unnest()
    nodes = parts.select(
        "uri",
        label=pl.lit(None, pl.String),
        pos=pl.col("pos").replace_strict(_POS, default=0, return_dtype=pl.UInt8),
    )
    is_plain = parts["uri"].is_not_null() & (standardize.policy != "lemmas")
    if entry.languages:
        is_plain &= parts["lang"].is_in(entry.languages).fill_null(False)
    others = pl.DataFrame(list(map(node, texts.filter(~is_plain).to_list())), _NODE, orient="row")
    places = pl.concat([is_plain.arg_true(), (~is_plain).arg_true()]).arg_sort()
    return pl.concat([nodes.filter(is_plain), others])[places]


def understood(report: Input, graph: Graph, relations: Counter[str], langs: Counter[str]) -> None:
    report.format = graph.format
    report.relations, report.languages = (
        sorted(counts, key=lambda name: (-counts[name], name)) for counts in (relations, langs)
    )


class Nodes:
    def __init__(self, standardize: Standardizer) -> None:
        self.names = Names()
        self._standardize = standardize
        self._told: list[pl.DataFrame] = []

    def edges(
        self, graph: Graph, name: str, entry: GraphEntry, lang: str
    ) -> tuple[pl.DataFrame, Input]:
        """One graph's edges, between the ids that `names` gives."""
        tables, report = [], Input(name=name, read=0)
        relations, langs = Counter[str](), Counter[str]()
        for read in graph.batches:
            batch = read.filter(pl.col("relation") != DEFINITION)
            texts = pl.concat([batch["start"], batch["end"]]).unique(maintain_order=True)
            nodes = read_nodes(texts, entry, lang, self._standardize)
            ids = self.names.add(nodes["uri"])
            is_telling = pl.col("label").is_not_null() | (pl.col("pos") > 0)
            self._told.append(nodes.select("label", "pos", id=ids).filter(is_telling))
            edges = batch.with_columns(
                pl.col("start", "end").replace_strict(texts, ids),
                pl.col("relation", "dataset").cast(pl.Categorical),
            ).drop_nulls()
            tables.append(edges.filter(pl.col("start") != pl.col("end"), pl.col("weight") > 0))
            relations.update(dict(tables[-1]["relation"].value_counts().rows()))
            langs.update(dict(nodes.drop_nulls("uri").group_by(LANG).len().rows()))
            # A word with no edge comes as a loop, just to tell its part of speech.
            marks = (batch["start"] == batch["end"]) & batch["start"].str.contains("/[nvar]$")
            report.read += len(read) - int(marks.sum())
            report.drop("definitions, which need a curated graph", len(read) - len(batch))
            report.drop("other languages or no term", len(batch) - len(edges))
            report.drop(
                "loops or no weight", max(len(edges) - len(tables[-1]) - int(marks.sum()), 0)
            )
        understood(report, graph, relations, langs)
        return pl.concat(tables, rechunk=False), report

    def described(self, terms: pl.DataFrame) -> pl.DataFrame:
        """With their parts of speech, and with labels for those that no file spells."""
        ids = terms.select(id=pl.col("uri").hash())
        told = (
            pl.concat(self._told)
            .join(ids, on="id", how="semi", maintain_order="left")
            .group_by("id")
            .agg(pl.col("label").drop_nulls().first(), pl.col("pos").bitwise_or())
        )
        told = ids.join(told, on="id", how="left", maintain_order="left")
        # A file of tokens has `ice-cream` only because it cannot have `ice cream`.
        is_spelt = pl.col("in_file") & (WORDS.eq(1) | told["pos"].is_null())
        label = pl.when(is_spelt).then("label").otherwise(told["label"])
        return terms.with_columns(told["pos"].fill_null(0), label=label)
