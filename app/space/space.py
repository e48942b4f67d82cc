"""One open space, with a method for each query.

Those that say "quick" take microseconds. Any other may search or guess, and take milliseconds.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from typing_extensions import TypedDict

from app.arrays import Floats, unit
from app.space import relations
from app.space.errors import BadQuery, with_suggestions
from app.space.lookup import Lookup, Strictness
from app.space.measures import COSMUL_SLOPE, cosine, cosines, direction
from app.space.queries import AnalogyMethod, Hit, Probe, Scope
from app.space.resolved import Outcome, Resolved, Weights, vectors_of
from app.space.search import Searcher
from app.space.spelling import Speller
from app.store.build import Build, Entry
from app.store.rows import POS_BITS, PartOfSpeech
from app.terms import Term, is_term, standardize
from app.terms.offensive import Offensive
from app.terms.policies import distinct_terms


class Provenance(TypedDict):
    rank: int | None
    confidence: float
    pos: list[PartOfSpeech]
    fringe: bool
    spellings: list[str]
    origin: Literal["sources", "graph"]
    sources: list[str]
    filled: list[str]
    edges: int


class Space:
    def __init__(self, name: str, build: Build, offensive: Offensive | None = None) -> None:
        self.name = name
        self.build = build
        self.manifest = manifest = build.manifest
        judge, is_language = (offensive or Offensive()).is_offensive, manifest.is_language

        def is_offensive(term: Term) -> bool:
            return is_language and judge(*term)

        self.is_offensive = is_offensive
        self._lookup = Lookup(build, Speller(build, is_offensive))
        self._searcher = Searcher(build, is_offensive)

    # Terms

    def resolve_exactly(self, texts: Sequence[str], lang: str | None) -> list[Resolved | None]:
        """Quick: the texts that have rows of their own."""
        return self._lookup.exactly(texts, lang or self.manifest.lang)

    def resolve_each(
        self,
        texts: Sequence[str],
        lang: str | None = None,
        lookup: Strictness = "standard",
        *,
        partial: bool = False,
    ) -> list[Outcome]:
        """One outcome for each text. A failure is returned, not raised, so it spoils no other."""
        lang = lang or self.manifest.lang
        return [
            exact or self._lookup.loosely(text, lang, lookup, partial=partial)
            for text, exact in zip(texts, self._lookup.exactly(texts, lang), strict=True)
        ]

    def resolve(
        self, texts: Sequence[str], lang: str | None = None, lookup: Strictness = "standard"
    ) -> list[Resolved]:
        """Like `resolve_each`, but the first failure is raised."""
        return all_resolved(self.resolve_each(texts, lang, lookup))

    def parts_of(self, text: str, lang: str | None = None) -> Weights:
        """The rows that a text of any length is made of, with their weights."""
        return self._lookup.text(text, lang or self.manifest.lang)

    def complete(
        self, prefix: str, lang: str | None, k: int, *, fringe: bool, offensive: bool = False
    ) -> list[Entry]:
        """The most frequent terms that start with `prefix`."""
        if not is_term(prefix):
            raise BadQuery("A prefix cannot hold a NUL.")
        # Half a word has no lemma, and a space after a word means that another word follows.
        lang, start = standardize(prefix, lang or self.manifest.lang, "verbatim")
        starts = [start]
        if self.manifest.is_language and start.strip(" _-"):
            folded = standardize(start, lang, "forms", self.manifest.policy_version)
            spelt = distinct_terms(start, lang) if self.manifest.distinct else ()
            ending = "_" * (start[-1] in " _-")
            starts = list(dict.fromkeys(name + ending for _, name in (*spelt, folded)))
        wanted = k  # a prefix never asks for slurs: those of night and Japan are slurs themselves
        while True:
            lists = [self.build.completions(lang, start, wanted, fringe=fringe) for start in starts]
            entries = self.build.entries(
                self.build.by_rank({row for rows in lists for row in rows})
            )
            shown = [entry for entry in entries if offensive or not self.is_offensive(entry.term)]
            if len(shown) >= k or max(map(len, lists)) < wanted:
                return shown[:k]
            wanted *= 2

    def describe(self, entry: Entry) -> Provenance:
        record, attributes = self.build.record(entry.row), self.build.rows[entry.row]
        names = [source.name for source in self.manifest.sources]
        held = [names[index] for index in record.sources]
        lacking = [name for index, name in enumerate(names) if index not in record.sources]
        for step in self.manifest.growth:
            if step.start <= entry.row < step.stop and not record.sources:
                held, lacking = [item.name for item in step.inputs if not item.format], []
        return Provenance(
            rank=self.build.rank(entry.row),
            confidence=int(attributes["confidence"]) / 100,
            pos=[name for name, bit in POS_BITS.items() if attributes["pos"] & bit],
            fringe=self.build.segment(entry.row).fringe,
            spellings=record.spellings or [entry.term.name] * bool(held),
            origin="sources" if held else "graph",
            sources=held,
            filled=lacking if held and self.manifest.filled else [],
            edges=record.edges,
        )

    # Vectors, and the similarities of given terms

    def vectors(self, terms: Sequence[Resolved]) -> Floats:
        """Quick: one unit vector for each."""
        return vectors_of(self.build, [term.weights for term in terms])

    def embed(self, text: str, lang: str | None = None) -> Floats | None:
        """The weighted mean of a text's known parts. None if it has nothing that is like a word."""
        weights = self.parts_of(text, lang)
        return vectors_of(self.build, [weights])[0] if weights else None

    def similarities(self, terms: Sequence[Resolved]) -> list[float]:
        """Quick: of the first term to the second, the third to the fourth, and so on."""
        vectors = self.vectors(terms)
        return list(map(cosine, np.vecdot(vectors[::2], vectors[1::2]).tolist()))

    def similarity_of_sets(self, a: Sequence[Resolved], b: Sequence[Resolved]) -> float:
        first, second = (direction(self.vectors(terms).mean(axis=0)) for terms in (a, b))
        return float(cosines(first @ second))

    def similarity_matrix(self, rows: Sequence[Resolved], columns: Sequence[Resolved]) -> Floats:
        return cosines(self.vectors(rows) @ self.vectors(columns).T)

    def similarities_to_mean(self, terms: Sequence[Resolved]) -> list[float]:
        """How well each term fits the group. The lowest is the odd one out."""
        vectors = self.vectors(terms)
        return cosines(vectors @ unit(vectors.mean(axis=0))).tolist()  # type: ignore[no-any-return]

    # Searches: first a probe, which is quick, and then the terms nearest to it

    def near(self, term: Resolved) -> Probe:
        return Probe(term.term.lang, (term,), offensive=self.is_offensive(term.term))

    def near_sum(self, terms: Sequence[Resolved], weights: Sequence[float]) -> Probe:
        shares = np.array(weights) / (np.abs(weights).max() or 1)
        added = (term for term, weight in zip(terms, weights, strict=True) if weight > 0)
        offensive = any(self.is_offensive(term.term) for term in added)
        vector = direction(shares @ self.vectors(terms))
        return Probe(terms[0].term.lang, terms, vector, offensive=offensive)

    def near_vector(self, vector: Floats, lang: str | None) -> Probe:
        if len(vector) != self.manifest.dimensions or not np.isfinite(vector).all():
            raise BadQuery(
                f"A vector in this space is {self.manifest.dimensions} finite numbers; "
                f"this one has {np.isfinite(vector).sum()}, and a length of {len(vector)}."
            )
        scaled = vector / (np.abs(vector).max() or 1)
        return Probe(lang or self.manifest.lang, (), direction(scaled))

    def analogy(self, terms: Sequence[Resolved], method: AnalogyMethod = "cosadd") -> Probe:
        """a is to b as c is to what? The answer is in the language of c."""
        multiplied = method == "cosmul"
        probe = self.near_sum(terms, COSMUL_SLOPE if multiplied else (-1, 1, 1))
        return probe._replace(lang=terms[2].term.lang, multiplied=multiplied)

    def stored(self, probe: Probe, scope: Scope) -> list[Hit] | None:
        """Quick: what `search` would find, if the build has worked that out."""
        self.check(scope)
        return None if scope.distinct else self._searcher.stored(probe, scope)

    def search(self, probes: Sequence[Probe], scope: Scope) -> list[list[Hit]]:
        """The best `scope.k` terms for each probe."""
        self.check(scope)
        if scope.candidates is not None:
            return self._searcher.among(probes, scope)
        if scope.relation:
            return [self._searcher.related(probe, scope) for probe in probes]
        return self._searcher.search(probes, scope)

    def rank(self, a: Resolved, b: Resolved) -> int:
        """The place of `b` among the neighbours of `a`, from 1."""
        return self._searcher.place(self.near(a), b)

    def check(self, scope: Scope) -> None:
        """Quick: refuse an option that this space has no data for."""
        manifest = self.manifest
        if scope.target_lang and scope.target_lang not in manifest.languages:
            known = ", ".join(manifest.languages)
            raise BadQuery(
                f"target_lang: {self.name} has no {scope.target_lang!r}. It has: {known}."
            )
        if scope.max_rank and not manifest.ranked:
            raise BadQuery("max_rank needs frequencies, and this space's sources are alphabetical.")
        if scope.pos and not manifest.has_pos:
            raise BadQuery(f"pos: {self.name} knows no parts of speech. {_WITH_A_GRAPH}")
        if scope.relation and not set(relations.EDGES[scope.relation]) & set(manifest.relations):
            raise BadQuery(f"relation: {self.name} has no {scope.relation} edges. {_WITH_A_GRAPH}")


_WITH_A_GRAPH = "Build it again as an ensemble with a graph that has them, such as --graph wordnet."


def all_resolved(outcomes: Sequence[Outcome]) -> list[Resolved]:
    for outcome in outcomes:
        if not isinstance(outcome, Resolved):
            raise with_suggestions(outcome)
    return outcomes  # type: ignore[return-value]
