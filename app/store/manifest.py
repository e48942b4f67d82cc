"""manifest.json: what a build holds, how it was made, and the checksums that prove it whole."""

import hashlib
import json
from collections.abc import Container
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from app.errors import UserError
from app.terms import POLICY_VERSION, Policy

FORMAT = 1
MANIFEST = "manifest.json"


class UnusableBuild(UserError):
    """A build that must not be served. The message names no path, so clients may see it."""


class Input(BaseModel):
    """A source or a graph, and what became of its rows or edges."""

    name: str
    sha256: str | None = None
    licence: str | None = None
    read: int
    merged: int = 0
    dropped: dict[str, int] = {}

    def drop(self, reason: str, count: int) -> None:
        if count:
            self.dropped[reason] = self.dropped.get(reason, 0) + count


class Depth(BaseModel):
    """How far an approximate search goes, and the recall@10 that the build measured there."""

    lists: int
    candidates: int
    term_recall: float
    analogy_recall: float


class Segment(BaseModel):
    """Consecutive rows: one language's terms by frequency, or the fringe that follows them."""

    lang: str
    fringe: bool
    start: int
    stop: int
    depth: Depth | None = None  # none where search is exact

    @property
    def file(self) -> str:
        return f"search-{self.lang}{'-fringe' * self.fringe}.faiss"


class Checksum(BaseModel):
    size: int
    sha256: str

    @classmethod
    def of(cls, path: Path) -> Self:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
            return cls(size=file.tell(), sha256=digest.hexdigest())


class Manifest(BaseModel):
    format: int = FORMAT
    release: str
    created: datetime
    fingerprint: str  # of the recipe and its inputs: equal fingerprints make equal builds
    recipe: dict[str, Any]
    policy: Policy
    policy_version: int = POLICY_VERSION
    lang: str
    dimensions: int
    ranked: bool  # whether row order tells frequency
    filled: bool  # whether a source that lacks a term was given an estimate of it
    sources: list[Input]
    graphs: list[Input]
    segments: list[Segment]
    files: dict[str, Checksum]

    @property
    def terms(self) -> int:
        return self.segments[-1].stop

    @property
    def public_recipe(self) -> dict[str, Any]:
        """The recipe without its inputs' locations, which are the operator's business."""
        locations = {"file", "encoder", "definitions"}
        return self.recipe | {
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

    def check(self, folder: Path, *, size_only: Container[str] = ()) -> None:
        """Compare every byte of the files, or just the size of those named."""
        for name, expected in self.files.items():
            try:
                if (size := (folder / name).stat().st_size) != expected.size:
                    raise damaged(folder, f"{name} has {size:,} bytes, not {expected.size:,}")
                if name not in size_only and Checksum.of(folder / name) != expected:
                    raise damaged(folder, f"{name} does not match its checksum")
            except OSError as error:
                raise damaged(folder, f"{name} cannot be read ({error.strerror})") from error


def damaged(folder: Path, cause: str) -> UnusableBuild:
    return UnusableBuild(
        f"Build {folder.name} is damaged: {cause}. Build it again, or run `metaembed rollback`."
    )


def _seal(fields: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()
