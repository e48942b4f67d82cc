"""The user's own edges: a table of start, end, and optionally relation and weight."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from builders.files import Advance, shown
from builders.graphs.batch import Edge, from_edges
from builders.graphs.relations import DEFAULT, known_relation
from builders.tables import Row, Table, column_name, is_number

# The names that a column goes by, best first.
_HEADINGS = {
    "start": "start source from subject head word1 term1 node1 word term",
    "end": "end target to object tail word2 term2 node2 synonym synonyms antonym antonyms related",
    "relation": "relation relations relationship rel predicate type",
    "weight": "weight weights score strength similarity confidence",
}
_MAX_WEIGHT = float(np.finfo(np.float32).max)


class Layout(NamedTuple):
    columns: dict[str, int]  # by role: start, end, relation, weight
    width: int
    header: Row | None = None
    relation: str = DEFAULT  # of the rows that name none


def find_layout(table: Table) -> Layout | None:
    """Which column is which, by the header or else by the content. None if that is unclear."""
    return _by_header(table) or _by_content(table)


def read_edge_list(table: Table, advance: Advance) -> Iterator[pl.DataFrame]:
    layout = find_layout(table)
    if layout is None:
        raise table.error(
            table.sample[0],
            "it is unclear which column is which. Put a header above them that names start, end "
            "and, if there are any, relation and weight.",
        )
    if layout.header:
        table.report_unused(layout.header, layout.columns.values())
    start = layout.header.line if layout.header else 0
    rows = (row for row in table.rows(advance) if row.line > start)
    return from_edges((_edge(table, layout, row) for row in rows), "edges")


def _edge(table: Table, layout: Layout, row: Row) -> Edge:
    if len(row.cells) > layout.width:
        raise table.error(
            row,
            f"{shown(row.cells[-1])} is beyond the table's {layout.width} columns. Name every "
            f"column in a header, and put quotes around a cell with {table.delimiter!r} in it.",
        )
    cells = {role: row.cell(column) for role, column in layout.columns.items()}
    for role in ("start", "end"):
        if not cells[role]:
            raise table.error(row, f"the edge has no {role}. Fill it in, or remove the row.")
    weight = table.number(row, layout.columns["weight"]) if cells.get("weight") else 1.0
    if not 0 <= weight <= _MAX_WEIGHT:
        raise table.error(
            row,
            f"the weight {shown(cells['weight'])} is negative or too large. Use one like 0.5 or 2; "
            "to mark opposites, use the relation Antonym.",
        )
    relation = cells.get("relation") or layout.relation
    return cells["start"], cells["end"], known_relation(relation) or relation, weight


def _by_header(table: Table) -> Layout | None:
    widest_above = 0
    for row in table.sample[:20]:
        names = [column_name(cell) for cell in row.cells]
        columns = {
            role: found[0]
            for role, headings in _HEADINGS.items()
            if (found := [names.index(name) for name in headings.split() if name in names])
        }
        # "start" and "end" are words too: a header has only titles above it, and no edge's values.
        others = [cell for at, cell in enumerate(row.cells) if at not in columns.values()]
        is_edge = any(is_number(cell) or known_relation(cell) for cell in others)
        is_lexicon = table.delimiter == " " and (others or widest_above)
        is_header = len(names) > widest_above and not (is_edge or is_lexicon)
        if is_header and {"start", "end"} <= columns.keys():
            relation = known_relation(names[columns["end"]]) or DEFAULT  # as in `word,antonym`
            return Layout(columns, len(names), row, relation)
        widest_above = max(widest_above, sum(map(bool, row.cells)))
    return None


def _by_content(table: Table) -> Layout | None:
    width = max(len(row.cells) for row in table.sample)

    def mostly(column: int, test: Callable[[str], object]) -> bool:
        cells = [cell for row in table.sample if (cell := row.cell(column))]
        return 2 * sum(bool(test(cell)) for cell in cells) >= len(cells)

    terms, columns = list(range(width)), {}
    if width > 2 and mostly(width - 1, is_number):
        columns["weight"] = terms.pop()
    relations = [column for column in terms if mostly(column, known_relation)]
    if len(terms) == 3 and len(relations) == 1:
        columns["relation"] = terms.pop(relations[0])
    if len(terms) != 2:
        return None
    return Layout({"start": terms[0], "end": terms[1], **columns}, width)
