"""WordNet's database files (WNDB), as edges and as definitions."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import polars as pl

PARTS_OF_SPEECH = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
FILES = [f"{kind}.{part}" for kind in ("data", "index") for part in PARTS_OF_SPEECH]

# Most pointers have a mirror image (`@` and `~`), so only one of each pair is listed.
_RELATIONS = {
    "!": "Antonym",
    "@": "IsA",
    "@i": "InstanceOf",
    "#m": "PartOf",
    "#p": "PartOf",
    "%s": "MadeOf",
    "&": "SimilarTo",
    "$": "SimilarTo",
    "^": "SimilarTo",
    "+": "DerivedFrom",
    "\\": "DerivedFrom",
    "<": "DerivedFrom",
    "=": "RelatedTo",
    "*": "Entails",
    ">": "Causes",
    ";c": "HasContext",
}
_SYNTACTIC_MARKER = re.compile(r"\((a|p|ip)\)$")


@dataclass(frozen=True, slots=True)
class Synset:
    words: list[str]
    senses: list[int]  # for each word, 1 where this is its most common meaning, then 2, ...
    pointers: list[list[str]]  # symbol, offset, part of speech, source and target word
    definition: str


Synsets = dict[tuple[str, str], Synset]  # by part of speech and offset


def parse_synsets(files: Mapping[str, str]) -> Synsets:
    """`files` maps each name in FILES to its text."""
    synsets: Synsets = {}
    for part, pos in PARTS_OF_SPEECH.items():
        offsets = {}
        for line in _records(files[f"index.{part}"]):
            word, _, count, *rest = line.split()
            offsets[word] = rest[-int(count) :]
        for line in _records(files[f"data.{part}"]):
            head, _, gloss = line.partition(" | ")
            offset, _, _, count, *rest = head.split()
            end = 2 * int(count, 16)
            words = [_SYNTACTIC_MARKER.sub("", word) for word in rest[:end:2]]
            synsets[pos, offset] = Synset(
                words,
                [offsets[word.lower()].index(offset) + 1 for word in words],
                [rest[at : at + 4] for at in range(end + 1, end + 1 + 4 * int(rest[end]), 4)],
                gloss.partition('; "')[0].strip(),
            )
    return synsets


def edges(synsets: Synsets) -> pl.DataFrame:
    """Edges between words. One that rests on a rare meaning of either word weighs less."""
    rows = [
        (synset.words[i], other.words[j], relation, (synset.senses[i] * other.senses[j]) ** -0.5)
        for synset in synsets.values()
        for i, relation, other, j in _links(synset, synsets)
    ]
    table = pl.DataFrame(rows, schema=["start", "end", "relation", "weight"], orient="row")
    return table.with_columns(dataset=pl.lit("wordnet"))


def definitions(synsets: Synsets) -> pl.DataFrame:
    """One row for each meaning of each word: word, sense, definition."""
    rows = [
        (word, sense, synset.definition)
        for synset in synsets.values()
        for word, sense in zip(synset.words, synset.senses, strict=True)
    ]
    return pl.DataFrame(rows, schema=["word", "sense", "definition"], orient="row")


def _links(synset: Synset, synsets: Synsets) -> Iterator[tuple[int, str, Synset, int]]:
    members = range(len(synset.words))
    yield from ((i, "Synonym", synset, j) for i in members for j in range(i))
    for symbol, offset, pos, ends in synset.pointers:
        if relation := _RELATIONS.get(symbol):
            other = synsets["a" if pos == "s" else pos, offset]
            if ends == "0000":  # between the meanings, not two of their words
                yield from ((i, relation, other, 0) for i in members)
            else:
                yield int(ends[:2], 16) - 1, relation, other, int(ends[2:], 16) - 1


def _records(text: str) -> Iterator[str]:
    # The licence at the top of each file is indented.
    return (line for line in text.splitlines() if line and not line.startswith(" "))
