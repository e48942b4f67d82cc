"""One run of the builder: from a recipe to a published build, unless that build exists."""

from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from app import RELEASE
from app.errors import UserError
from app.settings import Settings
from app.store.build import Build
from app.store.folder import DataFolder, check_name
from app.store.manifest import Manifest, UnusableBuild
from builders.core.terms import LANG
from builders.corpus.learn import learn
from builders.growth.glossary import teach
from builders.growth.links import read_links
from builders.growth.removal import remove
from builders.languages.plan import Languages, check_known
from builders.methods.blend import Blend, blend
from builders.output.draft import Draft
from builders.recipes.model import Recipe, SourceEntry
from builders.sources.fetched import Changed, Fetched
from builders.sources.gather import gather

_ATTEMPTS = 3


def build(recipe: Recipe, name: str, settings: Settings, *, force: bool = False) -> bool:
    """False if the space's current build was made of the same recipe and inputs, and is whole."""
    check_name(name)
    check_known(recipe)
    data = DataFolder(settings.data)
    data.sweep()  # also shows, before the long part, that the folder can be written
    for _ in range(_ATTEMPTS):
        base = Build(data.current(recipe.base)) if recipe.base else None
        inputs = Fetched(recipe, settings)
        if not force and _is_built(data, name, inputs.fingerprint, base):
            return False
        replacing = base.id if base and name == recipe.base else None
        try:
            with data.publishing(name, replacing) as folder:
                draft = _make(recipe, base, inputs, folder, settings)
                inputs.check_unchanged()
                draft.manifest.fingerprint = inputs.fingerprint
                draft.finish()
            return True
        except Changed as error:
            changed = error
    raise UserError(f"{changed} keeps changing while it is read. Build from a copy of it.")


def _make(
    recipe: Recipe, base: Build | None, inputs: Fetched, folder: Path, settings: Settings
) -> Draft:
    languages = Languages(recipe, inputs, base.manifest.lang if base else None)
    graphs = [(e, graph) for e, graph in inputs.open_graphs() if not languages.takes(e)]
    taught = [(entry, graph) for entry, graph in graphs if base or graph.curated]
    if base:
        draft = Draft.on(base, folder)
        manifest = draft.manifest
        manifest.base, manifest.blend = base.id, manifest.blend or manifest.recipe
        manifest.release, manifest.created = RELEASE, datetime.now(UTC)
        manifest.recipe = recipe.model_dump(mode="json")
    else:
        retrofitted = [entry for entry, graph in graphs if not graph.curated]
        blended = recipe.model_copy(update={"sources": languages.blended, "graphs": retrofitted})
        result = blend(blended, gather(blended, settings))
        inputs.credit([*result.sources, *result.graphs], [*blended.sources, *retrofitted])
        # Words of other languages have drawn their translations together, and are fitted anew.
        result.terms = result.terms.filter(pl.col("in_file") | ~LANG.is_in(languages.foreign))
        draft = first_layer(result, recipe, folder)
        if recipe.languages or languages.foreign:
            draft.manifest.blend = blended.model_dump(mode="json", exclude={"languages"})
    lang = recipe.lang_or(draft.manifest.lang)

    for addition in languages.additions(draft.space, settings.cache):
        draft.grow(addition)
    if recipe.corpus:
        addition = learn(list(map(Path, recipe.corpus)), draft.space(), lang)
        inputs.credit(addition.reports, [SourceEntry(corpus=recipe.corpus)])
        draft.grow(addition)
    if taught:
        space = draft.space()
        links = [read_links(g, inputs.name(entry), entry, lang, space) for entry, g in taught]
        addition = teach(space, links)
        inputs.credit(addition.reports, [entry for entry, _ in taught])
        draft.grow(addition)
        draft.manifest.graphs += [] if base else addition.reports
    if recipe.remove:
        draft.grow(remove(draft.space(), recipe.remove, lang))
    return draft


def first_layer(result: Blend, recipe: Recipe, folder: Path) -> Draft:
    manifest = Manifest(
        release=RELEASE,
        created=datetime.now(UTC),
        fingerprint="",
        recipe=recipe.model_dump(mode="json"),
        policy=recipe.terms,
        lang=recipe.lang,
        dimensions=result.matrix.shape[1],
        ranked=result.ranked,
        filled=result.filled,
        sources=result.sources,
        graphs=result.graphs,
        segments=[],
    )
    draft = Draft(folder, manifest)
    draft.start(*result.take())
    draft.index(recipe.index.stored_terms)
    return draft


def _is_built(data: DataFolder, name: str, fingerprint: str, base: Build | None) -> bool:
    if name not in data.registry().spaces:
        return False
    try:
        current = Build(data.current(name))
        # A space that grows under its own name is its own base by now.
        is_on_base = not base or base.id in (current.id, current.manifest.base)
        if is_same := is_on_base and current.manifest.fingerprint == fingerprint:
            current.verify()
    except UnusableBuild:
        return False
    return is_same
