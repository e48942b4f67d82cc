"""One open space: terms in, vectors out."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from typing_extensions import TypedDict

from app.arrays import Floats, unit
from app.space.errors import BadQuery, with_suggestions
from app.space.lookup import Lookup, Outcome, Resolved, Strictness
from app.space.pace import may_block
from app.store.build import Build
from app.terms import Term, is_term, standardize
from app.terms.forms import fold


class Provenance(TypedDict):
    rank: int | None
    fringe: bool
    spellings: list[str]
    origin: Literal["sources", "graph"]
    sources: list[str]
    filled: list[str]
    edges: int


class Space:
    def __init__(self, name: str, build: Build) -> None:
        self.name = name
        self.build = build
        self.manifest = build.manifest
        self._lookup = Lookup(build)

    def resolve_each(
        self, texts: Sequence[str], lang: str | None = None, lookup: Strictness = "standard"
    ) -> list[Outcome]:
        return self._lookup.resolve(texts, lang or self.manifest.lang, lookup)

    def resolve(
        self, texts: Sequence[str], lang: str | None = None, lookup: Strictness = "standard"
    ) -> list[Resolved]:
        """Like `resolve_each`, but the first failure is raised."""
        return all_resolved(self.resolve_each(texts, lang, lookup))

    def vectors(self, queries: Sequence[Resolved]) -> Floats:
        """One unit vector for each query."""
        vectors = self.build.index.vectors([next(iter(query.weights)) for query in queries])
        for place, query in enumerate(queries):
            if len(query.weights) > 1:
                vectors[place] = self._blend(query.weights)
        return vectors

    def embed(self, text: str) -> Floats | None:
        """A term's vector, or the weighted mean of a text's known words, if it has any."""
        weights = self._lookup.blend(text, self.manifest.lang)
        return self._blend(weights) if weights else None

    def complete(self, prefix: str, lang: str | None, k: int, *, fringe: bool) -> list[Term]:
        """The most frequent terms that start with `prefix`."""
        may_block()
        if not is_term(prefix):
            raise BadQuery("A prefix cannot hold a NUL.")
        # Half a word has no lemma, and a space after a word means that another word follows.
        lang, start = standardize(prefix, lang or self.manifest.lang, "verbatim")
        if self.manifest.policy != "verbatim" and start.strip(" _-"):
            start = fold(start) + "_" * (start[-1] in " _-")
        rows = self.build.vocabulary.completions(
            lang, start, self.build.rows(lang, fringe=fringe), k
        )
        return [Term(lang, name) for name in self.build.vocabulary.names(rows)]

    def describe(self, row: int, term: Term) -> Provenance:
        entry = self.build.vocabulary.entry(row)
        names = [source.name for source in self.manifest.sources]
        held = [names[index] for index in entry.sources]
        lacking = [name for index, name in enumerate(names) if index not in entry.sources]
        return Provenance(
            rank=self.build.rank(row),
            fringe=row not in self.build.rows(term.lang),
            spellings=entry.spellings or [term.name] * bool(held),
            origin="sources" if held else "graph",
            sources=held,
            filled=lacking if held and self.manifest.filled else [],
            edges=entry.edges,
        )

    def _blend(self, weights: Mapping[int, float]) -> Floats:
        shares = np.fromiter(weights.values(), np.float32)
        vectors = self.build.index.vectors(list(weights))
        blend = shares @ vectors
        # Words that cancel out exactly have no mean direction, and a zero is never an answer.
        return unit(blend if blend.any() else vectors[0])


def all_resolved(outcomes: Sequence[Outcome]) -> list[Resolved]:
    for outcome in outcomes:
        if not isinstance(outcome, Resolved):
            raise with_suggestions(outcome)
    return outcomes  # type: ignore[return-value]
