"""Writing the SQLite vocabulary, in the schema that Alembic's revisions create."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import polars as pl
from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, NullPool, create_engine
from sqlalchemy.exc import OperationalError

from app.store import schema
from app.store.vocabulary import VOCABULARY

MIGRATIONS = Path(str(files("migrations")))


def write_vocabulary(folder: Path, terms: pl.DataFrame) -> None:
    """`terms` is in the order of the rows, and has the table's other columns."""
    rows = terms.with_row_index("row").select(schema.terms.columns.keys())
    with _connect(folder) as connection:
        command.upgrade(_config(connection), "head")
        # Sorting the names once at the end is faster than placing each, and packs the pages.
        for index in schema.terms.indexes:
            index.drop(connection)
        insert = str(schema.terms.insert().compile(connection))
        for part in rows.iter_slices(100_000):
            connection.exec_driver_sql(insert, part.rows())
        for index in schema.terms.indexes:
            index.create(connection)


def migrate(folder: Path) -> None:
    with _connect(folder) as connection:
        command.upgrade(_config(connection), "head")


def is_current(folder: Path) -> bool:
    address = f"{(folder / VOCABULARY).absolute().as_uri()}?mode=ro&immutable=1"
    url = URL.create("sqlite", database=address, query={"uri": "true"})
    with create_engine(url, poolclass=NullPool).connect() as connection:
        revision = MigrationContext.configure(connection).get_current_revision()
        return revision == ScriptDirectory.from_config(_config(connection)).get_current_head()


@contextmanager
def _connect(folder: Path) -> Iterator[Connection]:
    engine = create_engine(
        URL.create("sqlite", database=str(folder / VOCABULARY)), poolclass=NullPool
    )
    try:
        with engine.begin() as connection:
            # An unfinished build is thrown away, and a finished one is synced as a whole.
            connection.exec_driver_sql("PRAGMA journal_mode = OFF")
            connection.exec_driver_sql("PRAGMA synchronous = OFF")
            yield connection
    except OperationalError as error:  # the statements are sound, so it is the disk that failed
        raise OSError(errno.ENOSPC, str(error.orig), str(folder / VOCABULARY)) from error


def _config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config
