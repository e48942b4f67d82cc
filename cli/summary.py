"""What `metaembed build` says of a new build."""

import shlex
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

from app.store.build import Build
from app.store.folder import DataFolder
from app.store.manifest import Input, UnusableBuild

_COMPARED_TERMS = 1_000
_COMPARABLE = 0.99  # the median cosine of terms with their old selves
_LISTED = 4


def summary(name: str, data: DataFolder) -> str:
    *earlier, current = (data.builds / build for build in data.registry().history(name).builds)
    build = Build(current)
    manifest = build.manifest
    lines = [f"Built {name}: {manifest.terms:,} terms, {manifest.dimensions} dimensions."]
    steps = [step for step in manifest.growth if step.build == build.id]
    inputs = [] if manifest.base else [*manifest.sources, *manifest.graphs]
    inputs += (item for step in steps for item in step.inputs if item not in inputs)
    lines += (f"  {_account(item)}" for item in inputs)
    if steps:
        added, moved, removed = np.sum([(s.added, s.moved, s.removed) for s in steps], axis=0)
        lines.append(f"  Terms added: {added:,}; moved: {moved:,}; removed: {removed:,}.")
    if manifest.base:
        lines.append(f"  Every other term keeps its vector from {manifest.base}.")
    lines += _segments(build, steps[0].start if manifest.base else 0)
    if earlier and not _is_comparable(build, earlier[-1]):
        lines.append(
            f"These vectors cannot be compared with those of {earlier[-1].name}, which they "
            "replace: embed again whatever clients have stored. To add terms and keep the "
            f"vectors, run `metaembed rollback {name}`, and build with --base {name}."
        )
    return "\n".join(lines)


def invitation(name: str, build: Build, port: int, data: Path | None) -> str:
    """Asks for a term that the build has just learned, or else for a common one."""
    lang = build.manifest.lang
    steps = [step for step in build.manifest.growth if step.build == build.id and step.added]
    learned = [s.stop - s.added for s in steps if build.segment(s.stop - s.added).lang == lang]
    (coffee,) = build.find(lang, ["coffee"])
    first = coffee.row if coffee else next(r for r in count() if r not in build.removed)
    ((_, term, _),) = build.entries(learned[-1:] or [first])
    query = urlencode({"term": term.name if term.lang == lang else term.uri, "space": name})
    command = shlex.join(["metaembed", "serve", *(["--data", str(data)] if data else [])])
    return f"Run `{command}`, and try http://127.0.0.1:{port}/neighbors?{query}"


def _account(item: Input) -> str:
    causes = f" ({item.causes})" if item.dropped else ""
    dropped = f"{sum(item.dropped.values()):,} dropped{causes}"
    if not item.format:
        return f"{item.name}: {item.read:,} {item.unit} read, {item.merged:,} merged, {dropped}"
    reading = f"{item.format}; {_some(item.relations)}; {_some(item.languages)}"
    return f"{item.name} ({reading}): {item.read:,} edges read, {dropped}"


def _some(names: list[str]) -> str:
    more = len(names) - _LISTED
    return ", ".join(names[:_LISTED]) + f" and {more} more" * (more > 0)


def _segments(build: Build, start: int) -> Iterator[str]:
    segments = [segment for segment in build.manifest.segments if segment.stop > start]
    for s in segments:
        if s.depths:
            yield (
                f"  {s.lang}{' fringe' * s.fringe}: approximate search, with a recall@10 of "
                f"{s.depths.terms.recall:.3f} for terms and {s.depths.analogies.recall:.3f} "
                "for other queries"
            )
    if fringe := sum(len(segment.rows) for segment in segments if segment.fringe):
        yield f"  Terms that are results only with fringe=true: {fringe:,}"


def _is_comparable(build: Build, earlier: Path) -> bool:
    try:
        old = Build(earlier)
    except UnusableBuild:
        return True  # nothing can be said of it
    if build.manifest.base == old.id:
        return True
    entries = old.entries(old.by_frequency(old.manifest.lang)[:_COMPARED_TERMS].tolist())
    kept = zip(entries, build.find_terms([entry.term for entry in entries]), strict=True)
    rows = [(before.row, after.row) for before, after in kept if after]
    if not rows or old.manifest.dimensions != build.manifest.dimensions:
        return False
    before, after = np.array(rows).T
    return bool(np.median(np.vecdot(old.vectors(before), build.vectors(after))) >= _COMPARABLE)
