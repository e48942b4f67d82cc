"""ConceptNet's relations, and the ways in which people spell them."""

from functools import lru_cache

from builders.tables import column_name

DEFAULT = "RelatedTo"

# Each name, and what else it is called.
_SPELLINGS = {
    "Antonym": "antonymy antonymof opposite oppositeof",
    "DistinctFrom": "distinct different differentfrom",
    "FormOf": "inflection",
    "IsA": "hypernym kindof typeof subclassof",
    "PartOf": "holonym",
    "RelatedTo": "related",
    "SimilarTo": "similar",
    "Synonym": "synonymy synonymof sameas",
}
_OTHERS = """
    AtLocation CapableOf Causes CausesDesire CreatedBy DefinedAs DerivedFrom Desires Entails
    EtymologicallyDerivedFrom EtymologicallyRelatedTo HasA HasContext HasFirstSubevent
    HasLastSubevent HasPrerequisite HasProperty HasSubevent InstanceOf LocatedNear MadeOf MannerOf
    MotivatedByGoal NotCapableOf NotDesires NotHasProperty NotUsedFor ObstructedBy Paraphrase
    ReceivesAction SymbolOf UsedFor
"""


def _key(text: str) -> str:
    return column_name(text.casefold().removeprefix("/r/")).removesuffix("s")


_NAMES = {
    _key(spelling): name
    for name in [*_SPELLINGS, *_OTHERS.split()]
    for spelling in [name, *_SPELLINGS.get(name, "").split()]
}


@lru_cache(maxsize=1024)
def known_relation(text: str) -> str | None:
    """ConceptNet's name for "is a", `/r/IsA` or "Antonyms"."""
    return _NAMES.get(_key(text))
