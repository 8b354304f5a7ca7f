"""Which column is the label, which name the rows, and which are the features."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from mistakebound.data.labels import meaning
from mistakebound.errors import InputError, advise, quote
from mistakebound.files.cells import is_missing, is_word
from mistakebound.files.rows import LABEL_NAMES, SAMPLE
from mistakebound.files.table import Table, find_ranges

Column = int | str
Columns = Column | Iterable[Column]

_UNNAMED = re.compile(r"|unnamed: \d+|\.\.\.1|row\.?names|#", re.I)
_ID = re.compile(r"(?i:(.*[\W_])?id)|.*[a-z\d]I[dD]")  # as a word: not in "acid"
_INDEX = re.compile(r"index|idx", re.I)
_COUNTER = re.compile(
    r"i|obs\.?|row|case|point|example|sample|instance|(.*[ _.])?(no|nr|number|#)\.?", re.I
)
_FEW_CLASSES = 10
_SOME_ROWS = 8  # from here on, it is no accident that a column has only two values
_MANY_ROWS = 20  # nor that it counts the rows
_LISTED = 8


def select(wanted: Columns, names: Sequence[str] | None, width: int) -> list[int]:
    """Columns by name, by int from 0, or by a number or range written from 1.

    >>> select("B, 3-4", ["a", "b", "c", "d"], 4), select([0, -1], None, 4)
    ([1, 2, 3], [0, 3])
    """
    items = [wanted] if isinstance(wanted, str) or not isinstance(wanted, Iterable) else wanted
    chosen = [column for item in items for column in _select(item, names or [], width)]
    if not chosen or len(set(chosen)) < len(chosen):
        raise InputError(f"name at least one column, and each only once, not {quote(wanted)}")
    return chosen


def _select(item: object, names: Sequence[str], width: int) -> Iterable[int]:
    if isinstance(item, Integral) and not isinstance(item, bool):
        if not -width <= int(item) < width:
            raise InputError(f"there is no column {item}: counted from 0, the last is {width - 1}")
        return [int(item) % width]
    if not isinstance(item, str):
        raise InputError(f"a column is given by its name or number, not {quote(item)}")
    item = item.strip()
    matches = [j for j, name in enumerate(names) if name == item]
    matches = matches or [j for j, name in enumerate(names) if meaning(name) == meaning(item)]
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
    known = f" and named {list_some([quote(name) for name in names if name])}" if names else ""
    raise InputError(f"there is no column {quote(item)}; they are numbered 1 to {width}{known}")


def spell(columns: Iterable[int], names: Sequence[str] | None = None) -> str:
    """The text that selects these columns. A lone number that is also a name becomes a range."""
    taken = set(map(meaning, names or ()))
    ranges = find_ranges(j + 1 for j in columns)
    return ",".join(f"{a}-{b}" if a < b or a in taken else str(a) for a, b in ranges)


def list_some(words: list[str], joint: str = ", ") -> str:
    return joint.join(words[:_LISTED]) + (", ..." if len(words) > _LISTED else "")


def find_filled(table: Table) -> list[int]:
    """The columns that have a name or a cell."""
    empty = {j for j, (cells, _) in table.words.items() if not any(cells) and not table.name(j)}
    return [j for j in range(len(table.floats)) if j not in empty]


def find_row_names(table: Table) -> list[int]:
    """The columns that tell the rows apart, rather than measuring them."""
    filled = find_filled(table)
    return [j for j in filled if _names_rows(table, j, leading=j == filled[0])]


def _names_rows(table: Table, j: int, *, leading: bool) -> bool:
    name, values, last = table.name(j), table.floats[j], j == len(table.floats) - 1
    if j in table.words:
        cells = table.words[j][0]
        distinct = len(cells) == len(table)
        lettered = all(is_word(cell) and re.match(r"#|[^\W\d]", cell) for cell in cells[:SAMPLE])
        if distinct and len(table) > 2 and lettered and leading:
            return name.lower() not in LABEL_NAMES
    elif not (values[:SAMPLE] == np.rint(values[:SAMPLE])).all():
        return False
    if table.names and _UNNAMED.fullmatch(name) and not last:
        return leading or bool(name)
    if _ID.fullmatch(name) or (_INDEX.fullmatch(name) and leading):
        return len(table.code(j)[0]) == len(table)
    if name == "X" and leading:  # what R makes of the empty name on a second trip
        return len(table.floats) > 3 and table.name(j + 1) != "Y" and counts_rows(values)
    # Two rows in the last column may well be the two classes.
    named = _COUNTER.fullmatch(name) or _INDEX.fullmatch(name) or name.lower().endswith("id")
    return bool(named) and counts_rows(values, 3 if last else 2)


def counts_rows(values: np.ndarray, least: int = _MANY_ROWS) -> bool:
    """Whether there are enough values, and each is a whole number one above the last."""
    if len(values) < least or not np.isfinite(values[:2]).all() or values[0] % 1:
        return False
    return values[1] == values[0] + 1 and np.array_equal(values, values[0] + np.arange(len(values)))


def may_name_rows(name: str) -> bool:
    """Whether a column under this name is, with some values, taken for row names."""
    forms = _UNNAMED, _INDEX, _COUNTER
    return name == "X" or name.lower().endswith("id") or any(form.fullmatch(name) for form in forms)


def check_features(table: Table, columns: list[int]) -> None:
    """Ask about a column that may be a feature, and may as well be row names."""
    coordinates = _find_coordinates(table)
    for j in columns if len(columns) > 1 else ():
        name, values = table.name(j), table.floats[j]
        whole = j not in table.words and (values[:SAMPLE] == np.rint(values[:SAMPLE])).all()
        numbering = _INDEX.fullmatch(name) or (
            _COUNTER.fullmatch(name) and len(table) >= _MANY_ROWS
        )
        if j == columns[0] and j not in coordinates and counts_rows(values):
            reason = "counts the rows"
        elif whole and _ID.fullmatch(name):
            reason = "is named like an id"
        elif whole and numbering and len(np.unique(values)) == len(table):
            reason = "numbers the rows"
        else:
            continue
        choices = [k for k in columns if k != j], columns
        raise InputError(
            f"{table.title(j)} {reason}, so it may be no feature; leave it out or keep it with "
            + advise("features", *(spell(choice, table.names) for choice in choices))
        )


def _find_coordinates(table: Table) -> set[int]:
    """The columns named as coordinates: x, a y that follows it, a, or like x1 and x2."""
    stems = [re.sub(r"\d+", "0", table.name(j).lower()) for j in range(len(table.floats))]
    series = {stem for stem, times in Counter(stems).items() if times > 1} - {"", "0"}
    found = {j for j, stem in enumerate(stems) if stem in series or stem in ("x", "x0", "a")}
    return found | {j + 1 for j in found if stems[j : j + 2] == ["x", "y"]}


def find_label(table: Table, free: list[int], wanted: list[Any], many: bool, one_hot: bool) -> int:
    """The column named as the label, or else the only one that can well be the label.

    `wanted` are classes that it must hold, and `many` says that more than two are expected.
    """
    named = [j for j in free if table.name(j).lower() in LABEL_NAMES]
    if len(named) > 1:  # a feature may be called class too
        named = [j for j in named if j == named[-1] or len(_find_classes(table, j, 2)) == 2]
    if len(free) == 1 or len(named) == 1:
        return (named or free)[0]
    most = max(_FEW_CLASSES, len(table) // 2 if many else 0)
    classes = {j: found for j in free if (found := _find_classes(table, j, most))}
    for j in classes.keys() - _find_coordinates(table):
        if table.name(j).lower() == "y" and not named and (j == free[-1] or len(classes[j]) == 2):
            return j
    if holding := [j for j in classes if wanted and set(map(meaning, wanted)) <= classes[j]]:
        classes = {j: classes[j] for j in holding}
    rivals = named or _find_rivals(table, free, classes, many, one_hot)
    if len(rivals) > 1:
        wordy = len(table.words.keys() & free) > 1 and not one_hot
        raise InputError(
            f"the label could be {list_some([table.title(j) for j in rivals], ' or ')}; say which "
            f"with {advise('label', *(spell([j], table.names) for j in rivals[:_LISTED]))}"
            + f"; features that are words need {advise('one_hot', True)}"
            * wordy
        )
    if rivals or free[-1] in table.words:
        return (rivals or free)[-1]
    raise InputError(
        f"no column holds labels: the last, {table.title(free[-1])}, has too many different "
        f"values; if they are in another file, give {advise('labels', 'FILE')}"
    )


def _find_rivals(
    table: Table, free: list[int], classes: dict[int, set[Any]], many: bool, one_hot: bool
) -> list[int]:
    """The columns that can well be the label: the last, the first, and those of words."""
    first, last, coordinates = free[0], free[-1], _find_coordinates(table)
    likely = [j for j in classes if len(classes[j]) == 2 or j in table.words]
    if last not in classes:
        return likely or (list(classes) if many else [])
    if last not in likely:
        # A last column with a few values is a feature if it is one of several such, as in a survey.
        others = classes.keys() - {*likely, last}
        alike = len(table) >= _MANY_ROWS and any(classes[j] & classes[last] for j in others)
        if likely == [first] and not many and (alike or last in coordinates):
            return likely
        tiny = len(classes[last]) == 1 and len(table) <= 4 and not table.words.keys() & free
        return [last] if tiny and last not in coordinates else [*likely, last]
    worded = one_hot or table.words.keys() >= set(free)  # then words are what features are
    rivals = {last, *(j for j in likely if j in table.words and (j == first or not worded))}
    if first in likely and first not in coordinates and first not in table.words:
        # In a few rows a column may have two values by chance, unless it is named and coded so.
        coded = table.name(first) and (classes[first] <= {-1, 0, 1} or classes[first] == {1, 2})
        whole = all(value.denominator == 1 for value in classes[first])
        marked = (whole and len(table) >= _SOME_ROWS) or (coded and len(table) > 2)
        if last in coordinates or (marked and not _is_truth_table(table, free, classes)):
            rivals.add(first)
    return sorted(rivals)


def _is_truth_table(table: Table, free: list[int], classes: dict[int, set[Any]]) -> bool:
    """Whether the other columns have the same two values, and between them settle the last."""
    *inputs, last = free
    if not set(inputs) <= classes.keys() or len(set().union(*(classes[j] for j in inputs))) > 2:
        return False
    bits = np.packbits([table.floats[j] == table.floats[j][0] for j in inputs], axis=0)
    rows = list(map(bytes, bits.T))
    cells, codes = table.code(last)
    outputs = [meaning(cell) for cell in cells]
    return len(set(rows)) == len({(row, outputs[k]) for row, k in zip(rows, codes, strict=True)})


def _find_classes(table: Table, j: int, most: int) -> set[Any]:
    """What a column's cells mean, if it has so few values that they could be classes."""
    if j in table.words:
        cells = table.words[j][0]
        few = len(cells) <= max(most, len(table) // 2)
        return {meaning(cell) for cell in cells if not is_missing(cell)} if few else set()
    for values in table.floats[j][:SAMPLE], table.floats[j]:
        ends = values.min(), values.max()
        two = np.isfinite(ends).all() and ((values == ends[0]) | (values == ends[1])).all()
        distinct = np.unique(ends if two else values[np.isfinite(values)])
        if not two and (len(distinct) > most or (distinct % 1).any()):
            return set()
    return set(map(meaning, distinct))
