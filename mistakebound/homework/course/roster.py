"""Spreadsheets about a class: its names, and its answers."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mistakebound.errors import InputError, quote
from mistakebound.files.cells import SAMPLE
from mistakebound.files.formats import Readable, open_file
from mistakebound.files.rows import COMMENT, MARKS, Rows, split, split_rows, trim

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


def read_entries(
    source: Any, sheet: str | int | None = None, encoding: str | None = None
) -> tuple[list[str], list[Entry]]:
    """The roles of the columns, and the rows, of a file, a DataFrame or a list of dictionaries.

    The header is the first row that names the student or the problem. Other columns are ignored.
    """
    in_memory = isinstance(source, list) or hasattr(source, "columns")
    table = _tabulate(source) if in_memory else read_sheet(source, _find_role, sheet, encoding)[0]
    rows = table.cells
    at = next(
        (k for k, row in rows.items() if {"name", "problem"} & set(map(_find_role, row))), None
    )
    if at is None:
        raise InputError("the answers need a header with a column called name or problem")
    roles = list(map(_find_role, rows[at]))
    for role in filter(None, roles):
        if roles.count(role) > 1:
            raise InputError(f"two columns hold {quote(role)}; rename or remove one")
    entries = []
    for line, row in rows.items():
        if line > at and (row := trim(row)):
            cells = {role: cell for role, cell in zip(roles, row, strict=False) if role and cell}
            fault = "the row has a quote that is not closed" if line in table.unclosed else ""
            if len(row) > len(roles):
                fault = fault or f"the row has {len(row)} cells, but the header has {len(roles)}"
            entries.append(Entry(line, cells, fault))
    return list(filter(None, roles)), entries


def read_names(source: Readable, encoding: str | None = None) -> tuple[list[str], str]:
    """The column or columns of names, or else a name a line; and how the file was read."""
    table, name = read_sheet(
        source, lambda cell: _find_role(cell) or _find_name_columns([cell]), None, encoding
    )
    if table.unclosed:
        raise InputError(f"{name}: line {table.unclosed[0]} has a quote that is not closed")
    rows = [row for row in map(trim, table.cells.values()) if row]
    for at, row in enumerate(rows):
        if columns := _find_name_columns(row):
            rows = rows[at + 1 :]
            if len(row) > 1:
                rows = [[" ".join(cells[j] for j in columns if j < len(cells))] for cells in rows]
            break
    return [" ".join(", ".join(filter(None, row)).split()) for row in rows], name


def read_sheet(
    source: Readable,
    is_heading: Callable[[str], object],
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> tuple[Rows, str]:
    """Every row that is not blank or a comment, however ragged, and how the file was read.

    >>> import io
    >>> read_sheet(io.StringIO("name;w\\n\\nAda;1, -2"), {"name", "w"}.__contains__)[0].cells
    {1: ['name', 'w'], 3: ['Ada', '1, -2']}
    """
    with open_file(source, sheet, encoding) as (name, rows):
        if isinstance(rows, dict):
            raise InputError("it holds arrays, not a table of text")
        if isinstance(rows, bytes):
            rows = split_rows(rows, _find_marks(rows, is_heading))
        cells = {k: _rejoin(row, rows.separator) for k, row in rows.cells.items() if _is_entry(row)}
        if not cells:
            raise InputError("it is empty")
    return Rows(cells, unclosed=rows.unclosed), name


def _find_marks(text: bytes, is_heading: Callable[[str], object]) -> list[str]:
    """The separators that bring out the most headings. Answers are full of commas of their own."""
    top = [line[:1000] for line in text.decode().split("\n")[:SAMPLE]]
    headings = {
        mark: sum(bool(is_heading(cell)) for line in top for cell in split(line, mark))
        for mark in MARKS
    }
    return [mark for mark in headings if headings[mark] == max(headings.values())]


def _is_entry(row: list[str]) -> bool:
    """Whether a row is no comment. One that only starts like a comment, with #12 say, is kept."""
    return not COMMENT.match(row[0]) or (len(row) > 1 and not row[0].startswith(("# ", "% ", "//")))


def _rejoin(cells: list[str], separator: str) -> list[str]:
    """Mend lists such as [1, -2] that were typed without quotes, and so were split."""
    mended: list[list[str]] = []
    depth = 0
    for cell in cells:
        if depth <= 0:
            mended.append([])
            depth = 0
        mended[-1].append(cell)
        depth += sum(map(cell.count, "[(")) - sum(map(cell.count, "])"))
    if depth > 0 or separator not in ",;":
        return cells
    return [f"{separator} ".join(parts) for parts in mended]


def _find_name_columns(header: list[str]) -> list[int]:
    """The columns of first and last names, or else that of whole names."""
    cells = list(map(_keep_letters, header))

    def found(headings: str) -> list[int]:
        """The column under the earliest of these headings, if there is one."""
        known = map(_keep_letters, headings.split("|"))
        return [cells.index(heading) for heading in known if heading in cells][:1]

    whole, first, last = found(_HEADINGS["name"]), found(_FIRST_NAME), found(_LAST_NAME)
    if whole and not first and cells[whole[0]] == "name":  # beside a surname, the first name
        first = whole
    return first + last if first and last else whole or first + last


def _find_role(heading: str) -> str:
    return _ROLES.get(_keep_letters(heading), "")


def _keep_letters(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.casefold()))


def _tabulate(source: Any) -> Rows:
    if hasattr(source, "columns"):
        source = source.astype(object).where(source.notna(), None).to_dict("records")
    if not all(isinstance(record, Mapping) for record in source):
        raise InputError("each answer must be a dictionary from column names to values")
    header = list(dict.fromkeys(name for record in source for name in record))
    rows = [header, *([record.get(name) for name in header] for record in source)]
    return Rows({k: list(map(_spell, row)) for k, row in enumerate(rows)})


def _spell(value: Any) -> str:
    """A value as it would be typed. pandas gives NaN for an empty cell."""
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(map(_spell, value))}]"
    blank = value is None or (isinstance(value, float) and math.isnan(value))
    return "" if blank else str(value).strip()
