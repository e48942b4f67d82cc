"""The commands that look after the spaces in a data folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.errors import UserError
from cli.options import Data, SpaceName, SpaceNames

if TYPE_CHECKING:
    from app.store.folder import DataFolder


def list_spaces(data: Data = None) -> None:
    """List the spaces and their builds. A star marks the default."""
    from app.store.manifest import Manifest, UnusableBuild

    folder = _folder(data)
    registry = folder.registry()
    if not registry.spaces:
        print(f"{folder.path} holds no space yet. Try `metaembed build starter`.")
    for name, history in registry.spaces.items():
        print(f"{name}{' *' * (name == registry.default)}")
        for build in reversed(history.builds):
            try:
                manifest = Manifest.read(folder.builds / build)
                base, method = manifest.recipe.get("base"), manifest.recipe["method"]
                method = f"grown on {base}" if base else method or "one source"
                facts = f"{manifest.terms:,} terms, {manifest.dimensions} dimensions, {method}"
            except UnusableBuild as error:
                facts = str(error)
            print(f"  {'current' if build == history.current else 'kept':8}{build}  {facts}")


def default(
    space: Annotated[str | None, typer.Argument(metavar="[SPACE]")] = None, data: Data = None
) -> None:
    """Name the space that answers when a request names none, or show it."""
    folder = _folder(data)
    if space:
        folder.set_default(space)
    print(f"The default space is {folder.registry().default or 'yet to be built'}.")


def verify(spaces: SpaceNames = None, data: Data = None) -> None:
    """Check every byte of the current builds against their manifests."""
    from app.store.build import Build
    from app.store.manifest import UnusableBuild

    folder, faults = _folder(data), []
    for name in _chosen(folder, spaces):
        try:
            print(f"{name}: {Build(folder.current(name), verify=True).id} is whole.")
        except UnusableBuild as error:
            faults.append(f"{name}: {error}")
    if faults:
        raise UserError("\n".join(faults))


def rollback(
    space: SpaceName,
    to: Annotated[str | None, typer.Option(metavar="BUILD", help="Any build in `list`.")] = None,
    data: Data = None,
) -> None:
    """Go back to the build before the current one."""
    print(f"{space} is now {_folder(data).rollback(space, to)}.")


def remove(space: SpaceName, data: Data = None) -> None:
    """Delete a space and its builds."""
    folder = _folder(data)
    folder.remove(space)
    print(
        f"Removed {space}. The default space is {folder.registry().default or 'yet to be built'}."
    )


def upgrade(spaces: SpaceNames = None, data: Data = None) -> None:
    """Publish a copy of each build in this release's format."""
    from builders.output.upgrade import upgrade as migrate

    folder = _folder(data)
    for name in _chosen(folder, spaces):
        print(f"Upgraded {name}." if migrate(folder, name) else f"{name} is up to date.")


def export(
    space: SpaceName,
    file: Annotated[
        Path,
        typer.Argument(help=".txt, .vec or .bin (word2vec), .parquet, .tsv (Embedding Projector)."),
    ],
    lang: Annotated[str | None, typer.Option(help="Only this language.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the most frequent terms.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file.")] = False,
    synonyms: Annotated[
        bool, typer.Option("--synonyms", help="Synonyms for Solr, Elasticsearch and OpenSearch.")
    ] = False,
    terms: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="With --synonyms: your own terms, one on each line."),
    ] = None,
    data: Data = None,
) -> None:
    """Write a space's vectors, or its synonyms, to a file."""
    from app.settings import load_settings
    from app.space.space import Space
    from app.store.build import Build
    from app.terms.offensive import Offensive
    from builders.output.export import export as export_vectors
    from builders.output.synonyms import export_synonyms

    if terms and not synonyms:
        raise UserError("--terms chooses the terms of a synonym file. Add --synonyms.")
    build = Build(_folder(data).current(space), verify=True)
    if synonyms:
        opened = Space(space, build, Offensive(load_settings(data=data).offensive))
        print(f"Wrote {file}: {export_synonyms(opened, file, terms, lang, limit, force)}.")
    else:
        for path in export_vectors(build, file, lang, limit, force):
            print(f"Wrote {path}.")


def _folder(data: Path | None) -> "DataFolder":
    from app.settings import load_settings
    from app.store.folder import DataFolder

    return DataFolder(load_settings(data=data).data)


def _chosen(folder: "DataFolder", names: list[str] | None) -> list[str]:
    if not (chosen := names or list(folder.registry().spaces)):
        raise UserError(f"{folder.path} holds no space. Check --data, or build one.")
    return chosen
