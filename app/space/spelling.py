"""What an unknown word may have meant, from its spelling and its parts."""

from collections import defaultdict

from rapidfuzz import process
from rapidfuzz.distance import OSA

from app.store.build import Build
from app.terms import Term

_FREQUENT = 50_000  # a misspelling is taken for one of this many terms
_KEPT_LANGUAGES = 4
_SHORTEST_PART = 3


class Speller:
    def __init__(self, build: Build) -> None:
        self._build = build
        self._by_length: dict[str, dict[int, list[str]]] = {}

    def suggestions(self, term: Term) -> list[str]:
        """Up to five known terms, the closest first and then the most frequent."""
        close = self._close(term, 2) or self._close(term, min(len(term.name) * 3 // 4, 4))
        return [name for _, _, name in close[:5]]

    def estimate(self, term: Term) -> dict[int, float]:
        """Rows to blend, with their weights. Empty if the word resembles nothing."""
        # Names and learned words are spelt alike across languages.
        (borrowed,) = self._build.vocabulary.rows(self._build.manifest.lang, [term.name])
        if borrowed is not None:
            return {borrowed: 1.0}
        # A slip of one key is likelier than a new compound, and that is likelier than two slips.
        if slips := self._close(term, 1):
            return {slips[0][1]: 1.0}
        if parts := self._parts(term):
            return parts
        close = self._close(term, 2) or self._close(term, len(term.name))
        return {row: 0.5**place for place, (_, row, _) in enumerate(close[:3])}

    def _close(self, term: Term, edits: int) -> list[tuple[int, int, str]]:
        """The edit distance, row and name of frequent terms within `edits`, best first."""
        edits = min(edits, len(term.name) - 1)  # or an unknown emoji would resemble every letter
        by_length, reach = self._frequent(term.lang), min(edits, 2)
        matches = [
            (distance, name)
            for length in range(len(term.name) - reach, len(term.name) + reach + 1)
            for name, distance, _ in process.extract(
                term.name, by_length.get(length, ()), scorer=OSA.distance, score_cutoff=edits
            )
        ]
        rows = self._build.vocabulary.rows(term.lang, [name for _, name in matches])
        return sorted(
            (int(distance), row, name)
            for (distance, name), row in zip(matches, rows, strict=True)
            if row is not None
        )

    def _parts(self, term: Term) -> dict[int, float]:
        """The longest known start and the longest known end, each by how much of the word it is."""
        word = term.name
        lengths = range(min(len(word) - 1, 30), _SHORTEST_PART - 1, -1)
        # A suffix can eat the end of its stem: hop(e)-ing, happi-ness.
        starts = [(n, s) for n in lengths for s in (word[:n], word[:n] + "e", word[: n - 1] + "y")]
        ends = [(n, word[-n:]) for n in lengths]
        shares = {}
        for parts in (starts, ends):
            rows = self._build.vocabulary.rows(term.lang, [part for _, part in parts])
            for (length, _), row in zip(parts, rows, strict=True):
                if row is not None:
                    shares[row] = length / len(word)
                    break
        if max(shares.values(), default=0) < 0.5:
            return {}
        return {row: share**3 for row, share in shares.items()}

    def _frequent(self, lang: str) -> dict[int, list[str]]:
        if (by_length := self._by_length.get(lang)) is None:
            by_length = defaultdict(list)
            for name in self._build.vocabulary.names(
                self._build.rows(lang, fringe=True)[:_FREQUENT]
            ):
                by_length[len(name)].append(name)
            if by_length:
                newest = list(self._by_length.items())[1 - _KEPT_LANGUAGES :]
                self._by_length = dict([*newest, (lang, by_length)])
        return by_length
