"""Which column is the label, and which are the features."""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from mistakebound.data.labels import meaning
from mistakebound.errors import InputError, name_option, quote
from mistakebound.files.cells import LABEL_NAMES, is_missing, is_word
from mistakebound.files.grid import Grid
from mistakebound.files.table import SAMPLE, Table

Column = int | str
Columns = Column | Iterable[Column]

UNNAMED = re.compile(r"|unnamed: \d+|\.\.\.1|row\.?names|#", re.I)
IDENTIFIER = re.compile(r"id|index|idx|row|no\.?|nr\.?|.*[ _]id", re.I)
COUNTER = re.compile(r"i|obs\.?|case|point|example|sample|instance|.*[ _.](no|nr|number)\.?", re.I)
_FEW_CLASSES = 10
_MANY_ROWS = 20  # from here on, a pattern in a column is no accident
_LISTED = 8


def select(wanted: Columns, names: list[str] | None, width: int) -> list[int]:
    """Columns by name, by int from 0, or by a number or range written from 1.

    >>> select("B, 3-4", ["a", "b", "c", "d"], 4), select([0, -1], None, 4)
    ([1, 2, 3], [0, 3])
    """
    items = [wanted] if isinstance(wanted, str) or not isinstance(wanted, Iterable) else wanted
    chosen = [column for item in items for column in _select(item, names or [], width)]
    if not chosen or len(set(chosen)) < len(chosen):
        raise InputError(f"name at least one column, and each only once, not {quote(wanted)}")
    return chosen


def _select(item: Any, names: list[str], width: int) -> Iterable[int]:
    if isinstance(item, Integral) and not isinstance(item, bool):
        if not -width <= int(item) < width:
            raise InputError(f"there is no column {item}: counted from 0, the last is {width - 1}")
        return [int(item) % width]
    if not isinstance(item, str):
        raise InputError(f"a column is given by its name or number, not {quote(item)}")
    item = item.strip()
    matches = [j for j, name in enumerate(names) if name == item] or [
        j for j, name in enumerate(names) if name.casefold().split() == item.casefold().split()
    ]
    if item and matches:
        if len(matches) > 1:
            raise InputError(f"{len(matches)} columns are named {quote(item)}; give a number")
        return matches
    if "," in item:
        return [column for part in item.split(",") for column in _select(part, names, width)]
    if re.fullmatch(r"-[1-9]\d{0,9}", item):
        return _select(int(item), names, width)
    if span := re.fullmatch(r"(\d{1,10})(?:\s*(?:-|–|:|\.\.)\s*(\d{1,10}))?", item):
        first, last = int(span[1]), int(span[2] or span[1])
        if 1 <= first <= last <= width:
            return range(first - 1, last)
    known = f" and named {_listing([quote(name) for name in names if name])}" if names else ""
    raise InputError(f"there is no column {quote(item)}; they are numbered 1 to {width}{known}")


def choose(
    grid: Grid, label: Column | None, features: Columns | None, positive: Any, multiclass: bool
) -> tuple[int, list[int], list[int]]:
    """The label column, the feature columns, and the columns left out as row names."""
    table = grid.table
    chosen = None if features is None else select(features, table.header, table.width)
    filled = [j for j in range(table.width) if not _is_empty(grid, j)]
    free = sorted(set(filled) - set(chosen or []))
    row_names = [
        j
        for j in free
        if (
            j in filled[:2]
            or IDENTIFIER.fullmatch(table.name(j))
            or COUNTER.fullmatch(table.name(j))
        )
        and _names_rows(grid, j, leading=j == filled[0])
    ]
    if label is not None:
        target, *more = select(label, table.header, table.width)
        if more:
            raise InputError(f"the label is one column, not {quote(label)}")
        if target in (chosen or []):
            raise InputError(f"{table.title(target)} cannot be both the label and a feature")
    elif len(free) < (1 if chosen else 2):
        raise InputError("it needs a column for the label and at least one for the features")
    else:
        target = _label(grid, [j for j in free if j not in row_names] or free, positive, multiclass)
    if chosen:
        return target, chosen, []
    rest = [j for j in free if j != target and j not in row_names]
    if not rest:
        raise InputError("no column is left for the features")
    if not table.header and len(rest) > 2 and _counts_rows(grid, rest[0], _MANY_ROWS):
        raise InputError(
            f"{table.title(rest[0])} counts the rows, so it may be no feature; "
            f"name the features with {name_option('features')}"
        )
    return target, rest, [j for j in row_names if j != target]


def _is_empty(grid: Grid, j: int) -> bool:
    return j in grid.words and not any(grid.words[j]) and not grid.table.name(j)


def _counts_rows(grid: Grid, j: int, least: int) -> bool:
    if j in grid.words or len(grid) < least or grid.sample(j)[0] not in (0, 1):
        return False
    return bool((np.diff(grid.column(j)) == 1).all())


def _names_rows(grid: Grid, j: int, *, leading: bool) -> bool:
    """Whether a column tells the rows apart, rather than measuring them."""
    table, sample = grid.table, grid.sample(j)
    name = table.name(j)
    if j in grid.words:
        cells = grid.words[j]
        lettered = all(cell[:1].isalpha() and is_word(cell) for cell in cells[:SAMPLE])
        if len(cells) == len(grid) > 2 and lettered and leading:
            return name.lower() not in LABEL_NAMES
    elif not (sample == np.rint(sample)).all():
        return False
    if table.header and UNNAMED.fullmatch(name) and j < table.width - 1:
        return leading or bool(name)
    if COUNTER.fullmatch(name):  # two rows in the last column may well be the two classes
        return _counts_rows(grid, j, 2 if j < table.width - 1 else 3)
    if name == "X" and leading:  # what R makes of the empty name on a second trip
        return table.width > 3 and _counts_rows(grid, j, _MANY_ROWS)
    return bool(IDENTIFIER.fullmatch(name) and np.diff(np.sort(grid.column(j))).all())


def _classes(grid: Grid, j: int, most: int) -> set[Any] | None:
    """What a column's cells mean, if it has so few values that they could be classes."""
    if j in grid.words:
        cells = grid.words[j]
        if len(cells) > max(2, most, len(grid) // 2):
            return None
        return {meaning(cell) for cell in cells if not is_missing(cell)} or None
    for values in grid.sample, grid.column:
        part = values(j)
        ends = [part.min(), part.max()]
        two = np.isfinite(ends).all() and ((part == ends[0]) | (part == ends[1])).all()
        distinct = set(np.unique(ends if two else part[np.isfinite(part)]).tolist())
        if len(distinct) > (most if all(value.is_integer() for value in distinct) else 2):
            return None
    return set(map(meaning, distinct))


def _label(grid: Grid, free: list[int], positive: Any, multiclass: bool) -> int:
    """The column named as the label, else the last, else the only one that can be the label."""
    table, last, n = grid.table, free[-1], len(grid)
    named = [j for j in free if table.name(j).lower() in LABEL_NAMES]
    if len(free) == 1 or last in named:
        return last
    if len(named) == 1:
        return named[0]
    many = multiclass or positive is not None
    ending = _classes(grid, last, max(_FEW_CLASSES, n // 2 if many else 0))
    wordy = [j for j in free if j in grid.words]
    beside_x1 = "x1" in map(str.lower, table.header or ())  # then y is no coordinate
    called_y = [j for j in free[: -1 if beside_x1 else 1] if table.name(j).lower() == "y"]
    if ending and (len(ending) == 2 or wordy) and wordy in ([], [last]) and not called_y:
        return last

    classes = {j: found for j in free[:-1] if (found := _classes(grid, j, _FEW_CLASSES))}
    candidates = [j for j in classes if len(classes[j]) == 2 or j in grid.words]
    if set(called_y) & set(candidates):
        return called_y[0]
    if multiclass and not ending and not candidates:
        candidates = list(classes)
    # A last column with a few values is a feature if it is one of several such, as in a survey.
    alike = n >= _MANY_ROWS and any(
        classes[j] & (ending or set()) for j in classes.keys() - candidates
    )
    if ending and (len(ending) <= 2 or last in wordy or not (alike and candidates == free[:1])):
        if len(ending) == 1 and n <= 4 and not wordy:
            return last
        candidates.append(last)
        classes[last] = ending
    if positive is not None:
        holding = {j for j in classes if meaning(positive) in classes[j]}
        candidates = [j for j in candidates if j in holding] or candidates or sorted(holding)
    if len(candidates) == 1:
        return candidates[0]
    if set(wordy) == set(free):  # no choice would leave numbers, so let a cell be named
        return next((j for j in candidates if not any(map(is_missing, grid.words[j]))), last)
    if candidates:
        listed = _listing([table.title(j) for j in candidates], " or ")
        raise InputError(
            f"the label could be {listed}; name the label column with {name_option('label')}"
        )
    if last in wordy:
        return last
    raise InputError(
        f"no column holds labels: the last, {table.title(last)}, has too many different values"
    )


def _listing(words: list[str], joint: str = ", ") -> str:
    return joint.join(words[:_LISTED]) + (", ..." if len(words) > _LISTED else "")


def described(table: Table, columns: list[int]) -> str:
    """The names of some columns in brackets, if they have names."""
    names = [" ".join(table.name(j).split()) for j in columns[: _LISTED + 1]]
    return f" ({_listing(names)})" if any(names) else ""
