"""manifest.json: what a build holds, how it was made, and the checksums that prove it whole."""

import hashlib
import json
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from app.errors import UserError
from app.terms.policies import POLICY_VERSION, Policy, Standardizer, Term

FORMAT = 2
MANIFEST = "manifest.json"
_HEAD, _COMPRESSED_HEAD = 1 << 12, 1 << 24  # a compressed index starts with its centroids


class UnusableBuild(UserError):
    """A build that must not be served. The message names no path, so clients may see it."""


class Input(BaseModel):
    """A source or a graph, and what became of its rows or edges."""

    name: str
    sha256: str | None = None
    licence: str | None = None
    read: int
    unit: str = "rows"  # what a source is counted in
    merged: int = 0
    dropped: dict[str, int] = {}
    # How a graph was understood. Its relations and languages come commonest first.
    format: str | None = None
    relations: list[str] = []
    languages: list[str] = []

    @property
    def causes(self) -> str:
        return "; ".join(f"{count:,} {cause}" for cause, count in self.dropped.items())

    def drop(self, reason: str, count: int) -> None:
        if count:
            self.dropped[reason] = self.dropped.get(reason, 0) + count


Order = Literal["score", "similarity"]


class Depth(BaseModel):
    """About how far an approximate search goes, and the recall@10 that the build measured."""

    lists: int
    candidates: int
    recall: float


class Depths(BaseModel):
    terms: Depth
    analogies: Depth  # and any other vector: one that is no term's has its neighbours further off


class Plan(BaseModel):
    """How an approximate search starts, and how it tells from that glance how deep to go."""

    lists: int
    candidates: int
    # For each of the glance's signs, its weight in the logarithms of the lists and the candidates.
    weights: list[tuple[float, float]] = []


class Segment(BaseModel):
    """Consecutive rows: one language's terms by frequency, or the fringe that follows them."""

    lang: str
    fringe: bool
    start: int
    stop: int
    layer: int = 0
    depths: Depths | None = None  # none where search is exact

    @property
    def rows(self) -> range:
        return range(self.start, self.stop)

    @property
    def file(self) -> str:
        return layer_file(f"search-{self.lang}{'-fringe' * self.fringe}.faiss", self.layer)


class Growth(BaseModel):
    """One step in which a space gained or lost terms, while the others stayed as they were."""

    build: str
    inputs: list[Input] = []
    start: int  # its rows
    stop: int
    added: int
    moved: int
    removed: int


class Checksum(BaseModel):
    size: int
    head_sha256: str
    sha256: str

    @classmethod
    def of(cls, path: Path) -> Self:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
            return cls(size=file.tell(), head_sha256=_hash_head(path), sha256=digest.hexdigest())


class Manifest(BaseModel):
    format: int = FORMAT
    release: str
    created: datetime
    fingerprint: str  # of the recipe and its inputs: equal fingerprints make equal builds
    recipe: dict[str, Any]
    policy: Policy
    policy_version: int = POLICY_VERSION
    distinct: list[tuple[str, str]] = []  # the terms, such as US, that keep their spelling
    lang: str
    dimensions: int
    ranked: bool  # whether row order tells frequency
    filled: bool  # whether a source that lacks a term was given an estimate of it
    sources: list[Input]
    graphs: list[Input]
    segments: list[Segment]
    plans: dict[str, dict[Order, Plan]] = {}  # by compressed index; format 1 has `depths` alone
    relations: list[str] = []  # the names that edges refer to by number
    has_confidence: bool = False  # whether any term's is below 1
    has_pos: bool = False
    base: str | None = None  # the build that it was grown on
    blend: dict[str, Any] | None = None  # in a grown build, the recipe that the first layer is of
    growth: list[Growth] = []
    removed: list[int] = []  # the rows of terms that were moved or removed
    files: dict[str, Checksum] = {}

    @property
    def rows(self) -> int:
        return self.segments[-1].stop

    @property
    def terms(self) -> int:
        return self.rows - len(self.removed)

    @property
    def languages(self) -> list[str]:
        return list(dict.fromkeys(segment.lang for segment in self.segments))

    @property
    def is_language(self) -> bool:
        """Whether its terms are words, which have forms and spellings, rather than mere keys."""
        return self.policy != "verbatim"

    @property
    def standardizer(self) -> Standardizer:
        distinct = frozenset(map(Term._make, self.distinct))
        return Standardizer(self.policy, self.policy_version, distinct)

    @property
    def public_recipe(self) -> dict[str, Any]:
        """The recipe without its inputs' locations, which are the operator's business."""
        locations = {"file", "encoder", "definitions", "corpus"}
        return {key: self.recipe[key] for key in self.recipe if key not in locations} | {
            kind: [{key: entry[key] for key in entry if key not in locations} for entry in entries]
            for kind in ("sources", "graphs")
            if (entries := self.recipe.get(kind))
        }

    def write(self, folder: Path) -> None:
        fields = self.model_dump(mode="json")
        (folder / MANIFEST).write_text(json.dumps(fields | {"sha256": _seal(fields)}, indent=2))

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            fields = json.loads((folder / MANIFEST).read_bytes())
            if fields["format"] > FORMAT or fields["policy_version"] > POLICY_VERSION:
                raise UnusableBuild(
                    f"Build {folder.name} was made by a newer release of metaembed (format "
                    f"{fields['format']}, term rules {fields.get('policy_version')}; this one "
                    f"reads up to {FORMAT} and {POLICY_VERSION}). Upgrade metaembed."
                )
            if fields.pop("sha256") == _seal(fields):
                return cls.model_validate(fields)
        except OSError as error:
            raise damaged(folder, f"{MANIFEST} cannot be read ({error.strerror})") from error
        except (ValueError, KeyError, TypeError, ValidationError) as error:
            raise damaged(folder, f"{MANIFEST} is not a manifest") from error
        raise damaged(folder, f"{MANIFEST} does not match its checksum")

    def check(self, folder: Path, *, whole: bool) -> None:
        """Compare every byte of the files, or just their sizes and heads."""
        for name, expected in self.files.items():
            path = folder / name
            try:
                if (size := path.stat().st_size) != expected.size:
                    raise damaged(folder, f"{name} has {size:,} bytes, not {expected.size:,}")
                if (
                    Checksum.of(path) != expected
                    if whole
                    else _hash_head(path) != expected.head_sha256
                ):
                    raise damaged(folder, f"{name} does not match its checksum")
            except OSError as error:
                raise damaged(folder, f"{name} cannot be read ({error.strerror})") from error


def layer_file(name: str, layer: int) -> str:
    return name.replace(".", f".{layer}.") if layer else name


def damaged(folder: Path, cause: str) -> UnusableBuild:
    return UnusableBuild(
        f"Build {folder.name} is damaged: {cause}. Build it again, or run `metaembed rollback`."
    )


def _hash_head(path: Path) -> str:
    """Of what is parsed on opening, where one flipped bit can make FAISS allocate gigabytes."""
    size = _COMPRESSED_HEAD if path.name.startswith("search-") else _HEAD
    with path.open("rb") as file:
        return hashlib.sha256(file.read(size)).hexdigest()


def _seal(fields: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()
