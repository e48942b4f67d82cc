"""What several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The data folder. Default: METAEMBED_DATA, or your user's."),
]
SpaceName = Annotated[str, typer.Argument(metavar="SPACE", help="The name of a space.")]
SpaceNames = Annotated[
    list[str] | None, typer.Argument(metavar="[SPACE]...", help="Default: every space.")
]
