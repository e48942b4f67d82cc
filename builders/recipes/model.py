"""The recipe: everything that decides what a build holds. docs/recipes.md explains each key."""

from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from app.terms import LANGUAGE, Policy
from builders.inputs.formats import GraphFormat
from builders.inputs.relations import known_relation

Method = Literal["average", "concatenate", "ensemble"]
Language = Annotated[str, StringConstraints(pattern=f"^{LANGUAGE}$")]
Weight = Annotated[float, Field(gt=0, le=1e6)]
Share = Annotated[float, Field(ge=0, le=1)]

MOST_SOURCES = 62  # the bits of a SQLite integer


def _unescaped(path: str) -> str:
    if any(character < " " for character in path):  # TOML reads "new\table" as having a tab
        raise ValueError("a backslash was read as an escape; put a Windows path in single quotes")
    return path


Location = Annotated[str, AfterValidator(_unescaped)]
Locations = Annotated[list[Location], BeforeValidator(lambda x: [x] if isinstance(x, str) else x)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class SourceEntry(Section):
    file: Location | None = None
    encoder: Location | None = None
    corpus: Locations = []
    definitions: Location | None = None
    name: str | None = None
    licence: str | None = None
    weight: Weight = 1.0
    limit: int | None = Field(None, ge=1)
    lang: Language | None = None
    ranked: bool | None = None
    merge: Literal["zipf", "mean", "first"] = "zipf"
    columns: Literal["none", "l1", "l2"] = "none"
    names: bool = True
    languages: list[Language] = []
    dictionaries: list[Language] = []

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if sum(map(bool, (self.file, self.encoder, self.corpus))) != 1:
            raise ValueError("give a source either `file` or `encoder` or `corpus`")
        if not self.encoder and (self.definitions or self.languages or self.dictionaries):
            raise ValueError("`definitions`, `languages` and `dictionaries` go with `encoder`")
        says_how_to_read = (self.ranked, self.merge, self.columns) != (None, "zipf", "none")
        if (self.encoder and self.lang) or (says_how_to_read and not self.file):
            raise ValueError("`lang`, `ranked`, `merge` and `columns` go with `file`")
        return self


class GraphEntry(Section):
    file: Location
    format: GraphFormat | None = None
    name: str | None = None
    licence: str | None = None
    weight: Weight = 1.0
    relation: str | None = None
    lang: Language | None = None
    target_lang: Language | None = None
    curated: bool | None = None
    languages: list[Language] = []


class Fringe(Section):
    english_edges: int = Field(4, ge=1)
    other_edges: int = Field(3, ge=1)
    words: int = Field(3, ge=1)
    spare_source_terms: bool = True
    propagate: int = Field(300_000, ge=0)


class Ensemble(Section):
    """The defaults are our best settings. The recipe `speer-chin-2016` has the paper's."""

    whiten: bool = True
    fill: Literal["linear", "neighbors", "none"] = "linear"
    unshared: Literal["keep", "in-graph"] = "keep"
    svd: bool = True
    dimensions: int = Field(300, ge=1)
    relations: dict[str, Annotated[float, Field(ge=0, le=1e6)]] = {
        "Synonym": 3,
        "DerivedFrom": 3,
        "FormOf": 6,
        "Paraphrase": 1.5,
        "RelatedTo": 0.7,
        "IsA": 0.5,
        "PartOf": 0.5,
        "HasContext": 0.3,
    }
    steps: int = Field(5, ge=0, le=1_000)
    self_loops: bool = True
    damping: float = Field(2, ge=0)
    anchor_names: bool = True
    affixes: bool = True
    antonyms: Share = 0.6
    debias: bool = True
    doubt: float = Field(0.2, ge=0, le=0.5)
    fringe: Fringe = Fringe()

    @field_validator("relations")
    @classmethod
    def _as_graphs_name_them(cls, weights: dict[str, float]) -> dict[str, float]:
        return {known_relation(name) or name: weight for name, weight in weights.items()}


class IndexOptions(Section):
    exact_up_to: int = Field(10_000, ge=10_000)
    stored_terms: int = Field(50_000, ge=0)


class Recipe(Section):
    name: str | None = None
    base: str | None = None
    method: Method | None = None
    terms: Policy = "forms"
    lang: Language = "en"
    vocabulary: Literal["shared", "union"] | None = None
    sources: list[SourceEntry] = Field([], max_length=MOST_SOURCES)
    graphs: list[GraphEntry] = []
    corpus: Locations = []
    languages: list[Language] = []
    encoder: Location = "sentence-transformers/LaBSE"
    encoded: int = Field(50_000, ge=1)
    words: int = Field(250_000, ge=1)
    remove: list[str] = []
    ensemble: Ensemble = Ensemble()
    index: IndexOptions = IndexOptions()

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        for source in self.sources:
            if source.encoder and (named := source.languages + source.dictionaries):
                self.languages = self.languages + named
                if "encoder" not in self.model_fields_set:
                    self.encoder = source.encoder
        self.languages = list(dict.fromkeys(self.languages))
        if self.base:
            return self._grows()
        if self.corpus:  # with nothing to grow, it is one more source
            self.sources, self.corpus = [*self.sources, SourceEntry(corpus=self.corpus)], []
        if not self.sources:
            raise ValueError("give `sources` to blend, or a `base` to grow")
        if all(source.encoder for source in self.sources):
            raise ValueError("an encoder embeds the other sources' terms, so add a file of vectors")
        if self.method is None and self.graphs:
            self.method = "ensemble"
        if self.method is None and len(self.sources) > 1:
            raise ValueError("several sources need a method: average, concatenate or ensemble")
        if self.method != "ensemble" and (self.graphs or self.ensemble != Ensemble()):
            raise ValueError("graphs and [ensemble] settings need the method `ensemble`")
        self.vocabulary = self.vocabulary or ("union" if self.method == "ensemble" else "shared")
        return self

    def lang_or(self, default: str) -> str:
        """`lang`, if the recipe states it."""
        return self.lang if "lang" in self.model_fields_set else default

    def _grows(self) -> Self:
        blending = {"method", "terms", "vocabulary", "ensemble", "index"}
        for key in sorted(blending & self.model_fields_set):
            if getattr(self, key) != Recipe.model_fields[key].default:
                raise ValueError(f"a base keeps its own `{key}`; leave that out, or `base`")
        if not all(source.file for source in self.sources):
            raise ValueError("a base keeps its own `sources`, and takes only a language's file")
        if not (self.graphs or self.corpus or self.languages or self.sources or self.remove):
            raise ValueError(
                "say what the base is to gain or lose: `graphs`, `corpus`, `languages` or `remove`"
            )
        return self
