"""What an evaluation found: the shape of `--json`, from which the table and report are drawn."""

from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel, Field

from app.space.lookup import Strictness
from app.space.space import Space
from builders.evaluation.benchmark import Benchmark
from builders.evaluation.geometry import Comparison
from builders.evaluation.scores import Score, score


class Scored(BaseModel):
    name: str
    build: str | None  # none for a raw source
    source_of: str | None = None
    terms: int
    dimensions: int
    scores: list[Score]
    # For the report alone: each two of its sources, or why they could not be loaded.
    comparisons: list[Comparison] = Field([], exclude=True)
    sources_fault: str | None = Field(None, exclude=True)

    @classmethod
    def of(
        cls,
        space: Space,
        benchmarks: Sequence[Benchmark],
        lookup: Strictness,
        source_of: str | None = None,
    ) -> Self:
        return cls(
            name=space.name,
            build=None if source_of else space.build.id,
            source_of=source_of,
            terms=space.manifest.terms,
            dimensions=space.manifest.dimensions,
            scores=[one for benchmark in benchmarks for one in score(space, benchmark, lookup)],
        )


class Evaluation(BaseModel):
    lookup: Strictness
    spaces: list[Scored] = []

    def rows(self) -> list[tuple[Score, ...]]:
        """The spaces side by side: a row for each benchmark, measure and section."""
        return list(zip(*(space.scores for space in self.spaces), strict=True))


def is_best(candidate: Score, row: Sequence[Score]) -> bool:
    """Whether it leads a row in which there is something to lead."""
    values = {other.value for other in row if other.value is not None}
    return len(values) > 1 and candidate.value == max(values)
