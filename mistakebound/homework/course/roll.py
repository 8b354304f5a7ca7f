"""Spreadsheets about a class: its names, and its answers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mistakebound.errors import InputError, quote
from mistakebound.files.sheets import Sheet, read_sheet
from mistakebound.files.table import trimmed

_HEADINGS = {
    "name": "full name|student name|name|names|student|students",
    "problem": "problem|problem number|problem no|variant",
    "mistakes": "mistakes|number of mistakes|updates|number of updates",
    "weights": "weights|final weights|w|theta",
    "b": "b|bias|offset|theta0|theta 0",
    "progression": "progression",
    "counts": "counts|mistakes per point",
}
_FIRST_NAME = "first name|first names|given name|forename|first"
_LAST_NAME = "last name|family name|surname|last"
_ROLES = {
    heading.replace(" ", ""): role for role in _HEADINGS for heading in _HEADINGS[role].split("|")
}


@dataclass(frozen=True)
class Entry:
    """One row: its line in the file, its filled cells by role, and any fault in its form."""

    line: int
    cells: dict[str, str]
    fault: str = ""


def read_entries(source: Any, sheet: str | int | None = None) -> tuple[list[str], list[Entry]]:
    """The roles of the columns, and the rows, of a file, a DataFrame or a list of dictionaries.

    The header is the first row that names the student or the problem. Other columns are ignored.
    """
    in_memory = isinstance(source, list) or hasattr(source, "columns")
    table = _records(source) if in_memory else read_sheet(source, _role, sheet=sheet)
    rows = table.rows
    at = next((k for k, row in rows.items() if {"name", "problem"} & set(map(_role, row))), None)
    if at is None:
        raise InputError("the answers need a header with a column called name or problem")
    roles = list(map(_role, rows[at]))
    for role in filter(None, roles):
        if roles.count(role) > 1:
            raise InputError(f"two columns hold {quote(role)}; rename or remove one")
    entries = []
    for line, row in rows.items():
        if line > at and (row := trimmed(row)):
            cells = {role: cell for role, cell in zip(roles, row, strict=False) if role and cell}
            fault = "the row has a quote that is not closed" if line in table.unclosed else ""
            if len(row) > len(roles):
                fault = fault or f"the row has {len(row)} cells, but the header has {len(roles)}"
            entries.append(Entry(line, cells, fault))
    return list(filter(None, roles)), entries


def read_names(source: Any) -> tuple[list[str], str]:
    """The column or columns of names, or else a name a line; and how the file was read."""
    table = read_sheet(source, lambda cell: _role(cell) or _name_columns([cell]))
    if table.unclosed:
        raise InputError(f"{table.name}: line {table.unclosed[0]} has a quote that is not closed")
    rows = [row for row in map(trimmed, table.rows.values()) if row]
    for at, row in enumerate(rows):
        if columns := _name_columns(row):
            rows = rows[at + 1 :]
            if len(row) > 1:
                rows = [[" ".join(cells[j] for j in columns if j < len(cells))] for cells in rows]
            break
    return [", ".join(filter(None, row)) for row in rows], table.name


def _name_columns(header: list[str]) -> list[int]:
    """The columns of first and last names, or else that of whole names."""
    cells = list(map(_letters, header))

    def found(headings: str) -> list[int]:
        """The column under the earliest of these headings, if there is one."""
        known = map(_letters, headings.split("|"))
        return [cells.index(heading) for heading in known if heading in cells][:1]

    whole, first, last = found(_HEADINGS["name"]), found(_FIRST_NAME), found(_LAST_NAME)
    if whole and not first and cells[whole[0]] == "name":  # beside a surname, the first name
        first = whole
    return first + last if first and last else whole or first + last


def _role(heading: str) -> str:
    return _ROLES.get(_letters(heading), "")


def _letters(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.casefold()))


def _records(source: Any) -> Sheet:
    if hasattr(source, "columns"):
        source = source.astype(object).where(source.notna(), None).to_dict("records")
    if not all(isinstance(record, Mapping) for record in source):
        raise InputError("each answer must be a dictionary from column names to values")
    header = list(dict.fromkeys(name for record in source for name in record))
    rows = [header, *([record.get(name) for name in header] for record in source)]
    return Sheet("the answers", {k: list(map(_typed, row)) for k, row in enumerate(rows)})


def _typed(value: Any) -> str:
    """A value as it would be typed. pandas gives NaN for an empty cell."""
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(map(_typed, value))}]"
    blank = value is None or (isinstance(value, float) and math.isnan(value))
    return "" if blank else str(value).strip()
