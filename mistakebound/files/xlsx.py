"""Excel workbooks, read as comma-separated text with a line for each row of the sheet."""

import io
import re
import warnings
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from mistakebound.errors import InputError, name_option, quote
from mistakebound.files.cells import is_numeric
from mistakebound.files.content import unpacking
from mistakebound.files.table import trimmed

ROWS, COLUMNS = 1_048_576, 16_384  # the most that a sheet holds
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Numeral(str):
    """Text that is to be stored as a number, digit for digit."""


def read(raw: bytes, sheet: str | int | None) -> tuple[str, str]:
    """The name and text of the wanted sheet, or else of the only one that holds a table."""
    from openpyxl import load_workbook

    with unpacking("xlsx workbook"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which are not used here
        book = load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
        pages = book.worksheets
        listed = ", ".join(quote(page.title) for page in pages)
        if sheet is not None:
            wanted = str(sheet + 1 if isinstance(sheet, int) else sheet).strip().casefold()
            named = [page for page in pages if page.title.strip().casefold() == wanted]
            numbered = [page for k, page in enumerate(pages, 1) if str(k) == wanted]
            pages = (numbered if isinstance(sheet, int) else named or numbered)[:1]
            if not pages:
                raise InputError(f"there is no sheet {quote(sheet)}, only {listed}")
        else:
            pages = [page for page in pages if page.sheet_state == "visible"]
        texts = {page.title: _lines(page) for page in pages}
        book.close()
    tables = [name for name, lines in texts.items() if sum(map(_has_number, lines[:200])) > 1]
    tables = tables or [name for name, lines in texts.items() if any(lines)]
    if len(tables) > 1:
        raise InputError(
            f"the data could be in sheet {' or '.join(map(quote, tables))}; "
            f"name the sheet with {name_option('sheet')}"
        )
    if not tables:
        raise InputError("it is empty")
    lines = texts[tables[0]]
    width = max(map(len, lines))
    return tables[0], "\n".join(
        ",".join(row) + "," * (width - len(row)) if row else "" for row in lines
    )


def _has_number(row: list[str]) -> bool:
    return sum(map(bool, row)) > 1 and any(is_numeric(cell.strip('"')) for cell in row)


def _lines(page: Any) -> list[list[str]]:
    page.reset_dimensions()  # some programs state them wrongly
    lines: list[list[str]] = []
    for values in page.iter_rows(values_only=True):
        if len(lines) == ROWS:
            raise InputError(f"sheet {quote(page.title)} has more than {ROWS:,} rows")
        lines.append(trimmed([_text(value) for value in values]))
    return lines


def _text(value: Any) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    cell = " ".join(value.splitlines()).strip()
    return '"' + cell.replace('"', '""') + '"' if "," in cell or '"' in cell else cell


def write(path: Path, rows: Iterable[Iterable[Any]], shape: tuple[int, int]) -> None:
    """One sheet, in which text is never taken for a formula."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if shape[0] > ROWS or shape[1] > COLUMNS:
        raise InputError(f"a sheet holds at most {ROWS:,} rows and {COLUMNS:,} columns; write CSV")
    book = Workbook(write_only=True)
    page = book.create_sheet("data")

    def stored(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(page, _CONTROLS.sub(" ", value))
        cell.data_type = "n" if isinstance(value, Numeral) else "s"
        return cell

    # After a failed write, openpyxl leaves streams open that complain when they are collected.
    with closing(page):
        for row in rows:
            page.append([stored(value) for value in row])
    book.save(packed := io.BytesIO())
    path.write_bytes(packed.getbuffer())
