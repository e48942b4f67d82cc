"""From text to rows: the standardized form first, then ever looser readings of it."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import regex

from app.space.errors import BadQuery, UnknownTerm
from app.space.pace import may_block
from app.space.spelling import Speller
from app.store.build import Build
from app.terms import LONGEST_TERM, Term, is_term, standardize
from app.terms.lemmas import lemma, mask_digits, without_articles

Strictness = Literal["exact", "standard", "guess"]
Match = Literal["exact", "lemma", "digits", "composed", "guess"]

_MOST_GUESSED_WORDS = 3
_QUICK_LOOKUPS = 8
_OVERLONG = regex.compile(rf"(\S{{{LONGEST_TERM}}})(?=\S)")
_WORD = regex.compile(r"[\p{L}\p{N}\p{So}](?:[^_,;:!?()]|(?<=\d)[,:](?=\d))*")


class Resolved(NamedTuple):
    text: str  # as it was sent
    term: Term
    match: Match
    weights: Mapping[int, float]  # the rows whose weighted sum is the vector; most often one

    @property
    def own_rows(self) -> Sequence[int]:
        """What a search leaves out as being the query. A guess's best answer is its basis."""
        return () if self.match == "guess" else tuple(self.weights)


Outcome = Resolved | UnknownTerm | BadQuery


class Lookup:
    def __init__(self, build: Build) -> None:
        self._build = build
        self._policy = build.manifest.policy
        self._speller = Speller(build)

    def resolve(self, texts: Sequence[str], lang: str, strictness: Strictness) -> list[Outcome]:
        """One outcome for each text. A failure is returned, not raised, so it spoils no other."""
        if len(texts) > _QUICK_LOOKUPS:
            may_block()
        policy = self._policy
        terms = [standardize(text if is_term(text) else "", lang, policy) for text in texts]
        return [
            self._loosely(text, term, strictness)
            if row is None
            else Resolved(text, term, "exact", {row: 1.0})
            for text, term, row in zip(texts, terms, self._rows(terms), strict=True)
        ]

    def blend(self, text: str, lang: str) -> dict[int, float]:
        """A text's own row, or else its known words, weighted as in a composed phrase."""
        may_block()
        # Standardizing takes quadratic time in an unbroken run of dashes.
        whole = standardize(_OVERLONG.sub(r"\1 ", text.replace("\0", " ")), lang, self._policy)
        if is_term(whole.name) and (row := self._words([whole])[0]) is not None:
            return {row: 1.0}
        names = whole.name.split() if self._policy == "verbatim" else _WORD.findall(whole.name)
        words = [Term(whole.lang, name) for name in names]
        return self._weigh([{row: 1.0} for row in self._words(words) if row is not None])

    def _loosely(self, text: str, term: Term, strictness: Strictness) -> Outcome:
        if not term.name:
            return BadQuery(
                f"A term needs 1 to {LONGEST_TERM} characters, not all blank and none of them "
                f"NUL; {text[:40]!r} has {len(text):,}."
            )
        may_block()
        if strictness != "exact" and self._policy != "verbatim":
            if found := self._reading(term):
                name, match, row = found
                return Resolved(text, Term(term.lang, name), match, {row: 1.0})
            words = [Term(term.lang, word) for word in term.name.split("_") if word]
            rows = self._words(words) if len(words) > 1 else [None] * len(words)
            if words and None not in rows:
                parts = [{row: 1.0} for row in rows if row is not None]
                return Resolved(text, term, "composed", self._weigh(parts))
            if strictness == "guess" and rows.count(None) <= _MOST_GUESSED_WORDS:
                parts = [
                    self._speller.estimate(word) if row is None else {row: 1.0}
                    for word, row in zip(words, rows, strict=True)
                ]
                if weights := self._weigh(parts):
                    return Resolved(text, term, "guess", weights)
            if rows.count(None) < len(words):
                unknown = [word.name for word, row in zip(words, rows, strict=True) if row is None]
                return UnknownTerm(text, term.lang, lambda: self._respelt(term, unknown), unknown)
        return UnknownTerm(text, term.lang, lambda: self._speller.suggestions(term))

    def _respelt(self, phrase: Term, unknown: Sequence[str]) -> list[str]:
        """Suggestions for a phrase: its one unknown word corrected, or else terms like it all."""
        if len(unknown) > 1:
            return self._speller.suggestions(phrase)
        return [
            "_".join(fix if word in unknown else word for word in phrase.name.split("_"))
            for fix in self._speller.suggestions(Term(phrase.lang, unknown[0]))
        ]

    def _reading(self, term: Term) -> tuple[str, Match, int] | None:
        """The first other reading of `term` that has a row of its own."""
        if not self._build.rows(term.lang, fringe=True):
            return None
        head = term.name.split("_")[:-1]
        *bare, last = without_articles(term.name.split("_"), term.lang)
        stem = lemma(last.removesuffix("'s") or last, term.lang)
        phrases = [[*bare, last], [*head, stem], [*bare, stem]]
        phrases += ([*(lemma(word, term.lang) for word in words), stem] for words in (head, bare))
        readings: dict[str, Match] = {"_".join(words): "lemma" for words in phrases}
        for name in (term.name, *readings):
            readings.setdefault(mask_digits(name), "digits")
        rows = self._build.vocabulary.rows(term.lang, list(readings))
        for (name, match), row in zip(readings.items(), rows, strict=True):
            if row is not None:
                return name, match, row
        return None

    def _words(self, words: Sequence[Term]) -> list[int | None]:
        rows = self._rows(words)
        for place, row in enumerate(rows):
            if (
                row is None
                and self._policy != "verbatim"
                and (found := self._reading(words[place]))
            ):
                rows[place] = found[2]
        return rows

    def _weigh(self, words: Sequence[Mapping[int, float]]) -> dict[int, float]:
        """Each word counts by its information, which by Zipf's law is the log of its rank."""
        weights: dict[int, float] = {}
        for word in words:
            for row, share in word.items():
                information = math.log(1 + (self._build.rank(row) or 1))
                weights[row] = weights.get(row, 0.0) + information * share / sum(word.values())
        return weights

    def _rows(self, terms: Sequence[Term]) -> list[int | None]:
        ask = self._build.vocabulary.rows
        languages = {term.lang for term in terms}
        if len(languages) == 1:
            return ask(terms[0].lang, [term.name for term in terms])
        found = {
            lang: iter(ask(lang, [term.name for term in terms if term.lang == lang]))
            for lang in languages
        }
        return [next(found[term.lang]) for term in terms]
