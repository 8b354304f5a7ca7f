"""From a column of cells to labels, whatever their case and spacing."""

from dataclasses import replace
from typing import Any

import numpy as np

from mistakebound.data.labels import Labels, encode, folded, meaning
from mistakebound.errors import InputError, quote
from mistakebound.files.cells import is_missing, is_word, number
from mistakebound.files.grid import Grid

_EXACT = 2.0**53


def labels(grid: Grid, column: int, *, positive: Any, multiclass: bool) -> Labels:
    """Code a column. Whole numbers become ints, and each name is kept as it is first spelt."""
    table = grid.table
    cells, codes = _distinct(grid, column)
    for code, cell in enumerate(cells):
        stray = column not in grid.words and is_word(cell) and np.count_nonzero(codes == code) == 1
        if is_missing(cell) or "\n" in cell or (stray and len(cells) > 2):
            place = table.place(int(np.argmax(codes == code)), column)
            raise InputError(f"{place} is {quote(cell) if cell else 'empty'}, which is not a label")
    values = folded([_value(cell, grid.decimal) for cell in cells])
    try:
        coded = encode(values, positive=positive, multiclass=multiclass)
    except InputError as error:
        raise InputError(f"in {table.title(column)}, {error}") from None
    return replace(coded, y=coded.y.take(codes))


def _distinct(grid: Grid, column: int) -> tuple[list[str], np.ndarray]:
    """The column's distinct cells, and each row's index into them."""
    values = grid.column(column)
    if column in grid.words:
        return grid.words[column], values.astype(int)
    if (
        values.min() > -_EXACT and values.max() < _EXACT
    ):  # so also no NaN: the floats tell the cells apart
        differs = values != values[0]
        firsts, codes = np.unique([0, np.argmax(differs)]), differs.view(np.int8)
        if (differs & (values != values[firsts[-1]])).any():
            _, firsts, codes = np.unique(values, return_index=True, return_inverse=True)
        return [grid.table.cells(row)[column] for row in firsts], codes
    seen: dict[str, int] = {}
    codes = np.array([seen.setdefault(row[column], len(seen)) for row in grid.table.rows()])
    return list(seen), codes


def _value(cell: str, decimal: str) -> int | float | str:
    if cell[0].isalpha():
        return " ".join(cell.split())
    try:
        value = number(cell, decimal)
    except InputError:
        return " ".join(cell.split())
    if value.denominator == 1:
        return int(value)
    return float(value) if meaning(float(value)) == value else cell
