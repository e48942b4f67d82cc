"""`metaembed build`."""

import gc
from typing import Annotated, Literal

import typer

from app.errors import UserError
from cli.options import Data


def build(
    recipe: Annotated[
        str | None, typer.Argument(metavar="[RECIPE]", help="A built-in name, or a TOML file.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="The space. Default: the recipe's name.")] = None,
    method: Annotated[
        Literal["average", "concatenate", "ensemble"] | None,
        typer.Option(help="How to blend. One source needs none."),
    ] = None,
    source: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Vectors, a catalog name or an encoder. Repeat it."),
    ] = None,
    graph: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="A graph or a catalog name. Repeat it.")
    ] = None,
    corpus: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Documents to learn words from. Repeat it."),
    ] = None,
    languages: Annotated[
        list[str] | None,
        typer.Option(metavar="de,ja", help="Add these languages' words, through an encoder."),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(
            metavar="SPACE", help="Add to this space. Its other vectors stay as they are."
        ),
    ] = None,
    remove: Annotated[
        list[str] | None, typer.Option(metavar="TERM", help="Take a term out. Repeat it.")
    ] = None,
    terms: Annotated[
        Literal["forms", "lemmas", "verbatim"] | None,
        typer.Option(help="How text becomes a term. Default: forms."),
    ] = None,
    lang: Annotated[
        str | None, typer.Option(help="The language of plain keys. Default: en.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Build even if nothing changed.")] = False,
    data: Data = None,
) -> None:
    """Build a space from a recipe or from flags, and publish it."""
    from app.settings import load_settings
    from app.store.build import Build
    from app.store.folder import DataFolder
    from builders import pipeline
    from builders.recipes.load import BUILT_IN, read_recipe, recipe_from_flags
    from cli.summary import invitation, summary

    gc.set_threshold(100_000)  # readers make millions of objects, and no cycles
    settings = load_settings(data=data)
    keys: dict[str, object] = {"method": method, "terms": terms, "lang": lang, "base": base}
    keys |= {"corpus": corpus, "remove": remove}
    keys["languages"] = languages and " ".join(languages).replace(",", " ").lower().split()
    if recipe and (source or graph or any(keys.values())):
        raise UserError(
            f"Give a recipe ({recipe}) or flags, not both. Each file needs its own flag."
        )
    if recipe:
        plan = read_recipe(recipe, settings)
    elif name and (source or corpus or base):
        plan = recipe_from_flags(source or [], graph or [], settings, **keys)
    else:
        raise UserError(
            f"Give a recipe ({', '.join(BUILT_IN)} or a file), or --name with --source, "
            "--corpus or --base."
        )
    name, folder = name or str(plan.name), DataFolder(settings.data)
    is_new = pipeline.build(plan, name, settings, force=force)
    print(summary(name, folder) if is_new else f"{name} is up to date.")
    print(invitation(name, Build(folder.current(name)), settings.port, data))
