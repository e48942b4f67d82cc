"""`metaembed serve`."""

from typing import Annotated

import typer

from cli.options import Data


def serve(
    host: Annotated[
        str | None, typer.Option(help="Default: 127.0.0.1, this machine alone.")
    ] = None,
    port: Annotated[int | None, typer.Option(help="Default: 8000.")] = None,
    workers: Annotated[int | None, typer.Option(help="Processes; one a core. Default: 1.")] = None,
    data: Data = None,
) -> None:
    """Serve every space in the data folder, and follow it as it changes."""
    from app.api import server
    from app.settings import load_settings

    server.serve(load_settings(host=host, port=port, workers=workers, data=data))
