"""What each route takes. A query string and a JSON body fill the same models."""

import re
from typing import Annotated, Any, Literal, NotRequired

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    StringConstraints,
    with_config,
)
from typing_extensions import TypedDict

from app.api import limits
from app.space.lookup import Strictness
from app.space.queries import AnalogyMethod, Relation, Scope
from app.store.manifest import Order
from app.store.rows import PartOfSpeech
from app.terms import LANGUAGE, LONGEST_TERM

Encoding = Literal["float", "base64"]
Language = Annotated[str, StringConstraints(pattern=f"^{LANGUAGE}$", max_length=32)]
Text = Annotated[str, Field(min_length=1, max_length=LONGEST_TERM)]

_WEIGHTED = re.compile(
    rf"(.{{1,{LONGEST_TERM}}})@([-+]?(?:\d{{1,9}}(?:\.\d*)?|\.\d+))", re.ASCII | re.DOTALL
)
_closed = with_config(extra="forbid")


def up_to(most: int, description: str | None = None, **more: Any) -> Any:
    """A list, whose check stops at its first bad item."""
    return Field(max_length=most, fail_fast=True, description=description, **more)


@_closed
class Weighted(TypedDict):
    term: str
    weight: FiniteFloat


def weighted(text: str) -> Weighted:
    """`milk@0.5` weighs half; any other text weighs 1."""
    term, weight = match.groups() if (match := _WEIGHTED.fullmatch(text)) else (text, "1")
    return Weighted(term=term, weight=float(weight))


_from_text = BeforeValidator(
    lambda value: weighted(value) if isinstance(value, str) else value,
    json_schema_input_type=str | Weighted,
)
WeightedTerms = Annotated[list[Annotated[Weighted, _from_text]], up_to(limits.TERMS_IN_SUM)]


def example(**body: Any) -> ConfigDict:
    """The body that /docs offers. Without one it would make up a value for every field."""
    return ConfigDict(json_schema_extra={"examples": [body]})


_TERM = "A word, a phrase, or a URI such as `/c/en/ice_cream`."
_FRINGE = Field(False, description="Include terms known only from a few graph edges.")
_OFFENSIVE = Field(False, description="Include slurs and obscenities.")


class InSpace(BaseModel):
    model_config = ConfigDict(extra="forbid")

    space: str | None = Field(None, max_length=64, description="Left out: the default space.")


class InLanguage(InSpace):
    lang: Language | None = Field(
        None, description="The language of plain text. Left out: the space's own, most often `en`."
    )


class WithLookup(InLanguage):
    lookup: Strictness = Field(
        "standard",
        description="`exact` takes the standardized form alone. `standard` then tries other "
        "spellings, the lemma, masked digits and the words of a phrase. `guess` then "
        "estimates from the spelling.",
    )


class VectorOptions(WithLookup):
    encoding: Encoding = Field("float", description="`base64` is little-endian float32.")


class SearchOptions(WithLookup):
    k: int = Field(10, ge=1, le=limits.K, description="How many results.")
    target_lang: Language | None = Field(
        None, description="Draw results from this language, such as `de`, which translates."
    )
    pos: PartOfSpeech | None = Field(None, description="Only terms that can be this.")
    distinct: bool = Field(False, description="One form of each word, and none of the query's.")
    exclude: list[str] = up_to(limits.TERMS_IN_LIST, "Terms to leave out.", default_factory=list)
    candidates: list[str] = up_to(
        limits.CANDIDATES, "Rank only these terms or short texts.", default_factory=list
    )
    max_rank: int | None = Field(None, ge=1, description="Only so many of the commonest terms.")
    order: Order = Field(
        "score",
        description="`score` is the cosine times a confidence, which is lower for rare terms. "
        "`similarity` is the plain cosine.",
    )
    offensive: bool = _OFFENSIVE
    fringe: bool = _FRINGE
    exact: bool = Field(False, description="Scan every term, where search would be approximate.")

    def scope(self) -> Scope:
        """Without the terms that have yet to be looked up."""
        return Scope(
            k=self.k,
            order=self.order,
            target_lang=self.target_lang,
            fringe=self.fringe,
            offensive=self.offensive,
            max_rank=self.max_rank,
            pos=self.pos,
            distinct=self.distinct,
            exact=self.exact,
        )


class NeighborOptions(SearchOptions):
    relation: Relation | None = Field(
        None, description="Only terms so related to `term`. The list may be short or empty."
    )
    min_similarity: float | None = Field(None, ge=-1, le=1, description="Nothing further away.")

    def scope(self) -> Scope:
        scope = super().scope()
        scope.relation, scope.min_similarity = self.relation, self.min_similarity
        return scope


class AnalogyOptions(SearchOptions):
    method: AnalogyMethod = Field(
        "cosadd", description="`cosadd` adds the three cosines, and `cosmul` multiplies them."
    )


class SimilarityOptions(WithLookup):
    rank: bool = Field(False, description="Also give the place of `b` among the neighbours of `a`.")


# A batch item's text is checked by the lookup, so that a bad one fails alone.
@_closed
class TermItem(TypedDict):
    term: str


@_closed
class PairItem(TypedDict):
    a: str
    b: str


@_closed
class AnalogyItem(TypedDict):
    a: str
    b: str
    c: str


@_closed
class NeighborsItem(TypedDict):
    """One of: `term`; `positive` and `negative`; or `vector`, as numbers or base64 float32."""

    term: NotRequired[str]
    positive: NotRequired[WeightedTerms]
    negative: NotRequired[WeightedTerms]
    vector: NotRequired[Annotated[list[float], Field(fail_fast=True)] | str]


class VectorQuery(VectorOptions):
    term: Text = Field(examples=["coffee"], description=_TERM)


class SimilarityQuery(SimilarityOptions):
    a: Text = Field(examples=["coffee"], description=_TERM)
    b: Text = Field(examples=["tea"], description="The term to compare it with.")


class NeighborsQuery(NeighborOptions):
    term: Text | None = Field(None, examples=["coffee"], description=_TERM)
    positive: list[Text] = up_to(
        limits.TERMS_IN_SUM,
        "In place of `term`: terms to add up. `milk@0.5` weighs half.",
        default_factory=list,
    )
    negative: list[Text] = up_to(
        limits.TERMS_IN_SUM, "Terms to subtract from `positive`.", default_factory=list
    )

    def item(self) -> NeighborsItem:
        item: NeighborsItem = {} if self.term is None else {"term": self.term}
        if self.positive or self.negative:
            item["positive"] = list(map(weighted, self.positive))
            item["negative"] = list(map(weighted, self.negative))
        return item


class AnalogyQuery(AnalogyOptions):
    a: Text = Field(examples=["man"], description="This term is to `b`…")
    b: Text = Field(examples=["king"], description="…as `c` is to the answer.")
    c: Text = Field(examples=["woman"], description="The answers are in its language.")


class VectorBatch(VectorOptions):
    model_config = example(queries=[{"term": "coffee"}, {"term": "tea"}], encoding="float")
    queries: list[TermItem] = up_to(limits.BATCH)


class SimilarityBatch(SimilarityOptions):
    model_config = example(
        queries=[{"a": "coffee", "b": "tea"}, {"a": "coffee", "b": "bicycle"}], rank=True
    )
    queries: list[PairItem] = up_to(limits.BATCH)


class NeighborsBatch(NeighborOptions):
    model_config = example(
        queries=[{"term": "coffee"}, {"positive": ["tea", "milk@0.5"], "negative": ["hot"]}],
        k=5,
        distinct=True,
        exclude=["milk"],
    )
    queries: list[NeighborsItem] = up_to(limits.BATCH)


class AnalogyBatch(AnalogyOptions):
    model_config = example(queries=[{"a": "man", "b": "king", "c": "woman"}], k=3, method="cosmul")
    queries: list[AnalogyItem] = up_to(limits.BATCH)


class SetsQuery(WithLookup):
    model_config = example(a=["coffee", "tea"], b=["hot", "milk"])
    a: list[Text] = up_to(limits.TERMS_IN_LIST, "One set of terms.", min_length=1)
    b: list[Text] = up_to(limits.TERMS_IN_LIST, "The other.", min_length=1)


class MatrixQuery(WithLookup):
    model_config = example(terms=["coffee", "tea", "bicycle"])
    terms: list[Text] = up_to(limits.TERMS_IN_LIST, "The rows.", min_length=1)
    others: list[Text] = up_to(
        limits.TERMS_IN_LIST, "The columns. Left out: `terms` again.", default_factory=list
    )


class OddOneOutQuery(WithLookup):
    model_config = example(terms=["breakfast", "bicycle", "lunch", "dinner"])
    terms: list[Text] = up_to(limits.TERMS_IN_LIST, "Three or more terms.", min_length=3)


class CompletionQuery(InLanguage):
    prefix: str = Field(max_length=LONGEST_TERM, examples=["tea"], description="What was typed.")
    k: int = Field(10, ge=1, le=limits.K, description="How many results.")
    offensive: bool = _OFFENSIVE
    fringe: bool = _FRINGE


class DescriptionQuery(WithLookup):
    term: Text = Field(examples=["coffee"], description=_TERM)
