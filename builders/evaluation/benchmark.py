"""A benchmark in memory, and the languages that its words are in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from app.errors import UserError
from app.terms import LANGUAGE, standardize

Languages = tuple[str, str]  # of the first half of each item, and of the second

_NAMED_LANGUAGES = re.compile(r"(?:^|[-_.])([a-z]{2})(?:[-_]([a-z]{2}))?(?:\.\w+)+$")
_CODES = SUPPORTED_LANGUAGES | {"ar", "he", "ja", "ko", "zh"}


class Pair(NamedTuple):
    words: tuple[str, ...]  # two
    rating: float


class Question(NamedTuple):
    words: tuple[str, ...]  # a is to b as c is to d
    section: str | None


@dataclass
class Benchmark:
    name: str
    languages: Languages
    pairs: Sequence[Pair] = ()  # a benchmark has either of the two
    questions: Sequence[Question] = ()

    def columns(self) -> list[tuple[Sequence[str], str]]:
        """The first words of the items, the second words and so on, each with their language."""
        columns = list(zip(*(item.words for item in self.pairs or self.questions), strict=True))
        return [(words, self.languages[2 * n // len(columns)]) for n, words in enumerate(columns)]

    def languages_used(self) -> list[str]:
        """A word that is written as a URI names its own."""
        found = (
            standardize(word, lang, "verbatim").lang
            for words, lang in self.columns()
            for word in dict.fromkeys(words)
        )
        return list(dict.fromkeys(found))


def parse_languages(text: str) -> Languages:
    if not (match := re.fullmatch(rf"({LANGUAGE})(?:, ?({LANGUAGE}))?", text.lower())):
        raise UserError(
            f"--lang: {text!r} is no language code. Give one or two, as in de or en,de."
        )
    return match[1], match[2] or match[1]


def languages_in_name(path: Path) -> Languages | None:
    """As in `rg65-de.txt` and `pairs.en-de.tsv`, but not `pairs-v2.txt` or `pairs-ab-de.txt`."""
    match = _NAMED_LANGUAGES.search(path.name.lower())
    languages = (match[1], match[2] or match[1]) if match else None
    return languages if languages and _CODES.issuperset(languages) else None
