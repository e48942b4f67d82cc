"""A source, standardized: one row for each term."""

from dataclasses import dataclass

import polars as pl

from app.arrays import Floats
from app.store.manifest import Input


@dataclass
class Source:
    # uri; and from a file also frequency, capitals (the part of the frequency that is spelt with
    # one) and spellings (null where the term is its only spelling).
    terms: pl.DataFrame
    matrix: Floats
    report: Input
    ranked: bool = False  # whether the rows came by frequency
