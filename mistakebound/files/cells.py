"""What one cell says: a number, a name, or nothing."""

import math
import re
import sys
from collections.abc import Iterable
from fractions import Fraction

from mistakebound.errors import InputError, name_option, quote
from mistakebound.exact.numbers import fraction, nearest

LABEL_NAMES = {"label", "labels", "class", "classes", "target"}
SPREADSHEET_ERROR = r"#(?:N/A|NV|NAME\?|[A-Z/0]+!)"

_MISSING = re.compile(
    rf"|\?+|\.|n/?a|[-+]?(?:nan|inf|infinity)|<na>|null|{SPREADSHEET_ERROR}", re.I
)
_DIGITS = r"[-+−–－]?(?:\d++(?:[.,'’]\d*+|\s\d{3}(?!\d))*+|[.,]\d++)(?:e[-+−]?\d++)?"
_NUMERIC = re.compile(rf"{_DIGITS}(?:/{_DIGITS})?|true|false", re.I)
TRUTH = {"true": "1", "false": "0"}
_GROUPED = {
    mark: re.compile(rf"[-+−]?[1-9]\d{{0,2}}([{other}'’\s])\d{{3}}(?:\1\d{{3}})*(?:[{mark}]\d*)?")
    for mark, other in (".,", ",.")
}
_PLAIN_LENGTH = 100


def is_numeric(cell: str) -> bool:
    """Whether a cell looks like a number, with either decimal mark."""
    return _NUMERIC.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    """Whether a cell is empty, or one of the usual ways to say that there is no value."""
    return _MISSING.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return not is_numeric(cell) and not is_missing(cell)


def number(cell: str, decimal: str = ".", place: str = "a cell") -> Fraction:
    """The exact value of a cell, which must lie within the range of floats.

    >>> number("1.234,5", ","), number("1/3")
    (Fraction(2469, 2), Fraction(1, 3))
    """
    if not cell:
        raise InputError(f"{place} is empty")
    if grouped := _GROUPED[decimal].fullmatch(cell):
        cell = cell.replace(grouped[1], "")
    if is_numeric(cell) and decimal == ",":
        if "." in cell:
            raise InputError(f"{place} is {quote(cell)}, but the file has decimal commas")
        cell = cell.replace(",", ".")
    value = fraction(TRUTH.get(cell.lower(), cell), place)
    rounded = nearest(value)
    if math.isinf(rounded) or (value and not rounded):
        raise InputError(f"{place} is {quote(cell)}, outside the range of float64")
    return value


def rounded(cell: str, decimal: str) -> float:
    """The float nearest to `number(cell)`, or NaN if that refuses the cell."""
    try:
        if len(cell) < _PLAIN_LENGTH and "_" not in cell and (decimal == "." or "." not in cell):
            value = float(cell.replace(decimal, "."))
            if sys.float_info.min < abs(value) < math.inf or not cell.strip("0.,-"):
                return value
    except ValueError:
        pass
    try:
        return nearest(number(cell, decimal))
    except InputError:
        return math.nan


def decimal_mark(rows: Iterable[tuple[int, list[str]]], separator: str) -> str:
    """The decimal mark, from the first cell that can be read in only one way."""
    doubts: dict[str, tuple[int, str]] = {}
    for line, row in rows:
        for cell in row:
            if ("," in cell or "." in cell) and is_numeric(cell):
                marks = [mark for mark in ".," if not math.isnan(rounded(cell, mark))]
                if len(marks) == 1:
                    return marks[0]
                if marks:
                    doubts.setdefault("," if "," in cell else ".", (line, cell))
    usual, unusual = ",." if separator == ";" else ".,"
    if unusual in doubts:
        line, cell = doubts[unusual]
        raise InputError(
            f"line {line}: {quote(cell)} may have decimals or thousands; "
            f"say whether '.' or ',' starts the decimals with {name_option('decimal')}"
        )
    return usual if doubts else "."
