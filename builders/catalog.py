"""Public inputs by name."""

from pathlib import Path
from typing import NamedTuple

from app.settings import Settings

_STARTER = Path(__file__).parent / "recipes" / "starter"
_BUNDLED = {
    "starter-explosion": ("explosion.parquet", "CC0-1.0"),
    "starter-encoder": ("encoder.parquet", "Apache-2.0"),
    "starter-definitions": ("definitions.parquet", "WordNet 3.0 and Apache-2.0"),
    "starter-wordnet": ("wordnet.tsv.xz", "WordNet 3.0"),
}


class Located(NamedTuple):
    path: Path
    name: str
    licence: str | None


class Catalog:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def __contains__(self, name: str) -> bool:
        return name in _BUNDLED

    def locate(self, name: str) -> Located:
        """A name from the catalog, or else a path."""
        if name in _BUNDLED:
            file, licence = _BUNDLED[name]
            return Located(_STARTER / file, name, licence)
        return Located(Path(name), Path(name).name, None)
