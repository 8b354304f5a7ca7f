"""LIBSVM's sparse text: a label, then index:value pairs, on each line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mistakebound import limits
from mistakebound.data.labels import Labels
from mistakebound.errors import InputError, quote
from mistakebound.exact.matrix import Matrix
from mistakebound.files.classes import labels
from mistakebound.files.grid import parse
from mistakebound.files.precision import Written
from mistakebound.files.spans import Spans
from mistakebound.files.table import SPACES, Table

_PAIRS = re.compile(r'(?:[0-9]++:[^\s:"]++(?:\s++|$))*+')
_QUERY = re.compile(r"qid:\S*\s*")
_HEAD = 1 << 20


def recognised(text: bytes) -> bool:
    """Whether the first line with more than a label is in this form."""
    top = text[:_HEAD]
    first = re.search(rb"^[ \t]*+[^\s#]++[ \t]++[^\s#].*", top, re.M) if b":" in top else None
    return bool(first and re.match(rb"\s*[^\s:,;]+\s+(qid|-?\d+):[^\s:,;]+(\s|$)", first[0]))


@dataclass(frozen=True, eq=False)
class _Pairs(Table):
    """A table with a row for each index:value pair."""

    def place(self, row: int, column: int) -> str:
        return f"line {self.numbers[row]}, index {self.lines[row].partition(':')[0]}"


def read(text: bytes, *, positive: Any, multiclass: bool) -> tuple[Matrix, Labels]:
    """Indices count from 1, unless there is an index 0."""
    numbers, names, ends, pairs = [], [], [0], []
    for number, line in enumerate(text.decode().split("\n"), 1):
        if parts := line.partition("#")[0].split(None, 1):
            rest = _QUERY.sub("", parts[1]) if len(parts) > 1 else ""
            if ":" in parts[0] or "," in parts[0]:
                raise InputError(f"line {number} starts with {quote(parts[0])}, not with one label")
            if not _PAIRS.fullmatch(rest):
                odd = next(pair for pair in rest.split() if not _PAIRS.fullmatch(pair))
                raise InputError(f"line {number} has {quote(odd)}, which is not index:value")
            numbers.append(number)
            names.append(parts[0])
            pairs += rest.split()
            ends.append(len(pairs))
    if not pairs:
        raise InputError("it has no index:value pairs")
    matrix = _matrix(Spans.over("\n".join(pairs).encode()), np.array(ends), np.array(numbers))
    grid = parse(Table(Spans.of(names), np.array(numbers), SPACES, 1), ".")
    return matrix, labels(grid, 0, positive=positive, multiclass=multiclass)


def _matrix(pairs: Spans, ends: np.ndarray, numbers: np.ndarray) -> Matrix:
    rows = np.repeat(np.arange(len(numbers)), np.diff(ends))
    line_of = numbers[rows]
    grid = parse(_Pairs(pairs, line_of, ":", 2), ".")
    indices = grid.column(0)
    allowed = indices <= limits.FEATURES
    if not allowed.all():
        k = int(np.argmin(allowed))
        raise InputError(
            f"line {line_of[k]} has {quote(pairs[k])}, "
            f"whose index is past the limit of {limits.FEATURES:,} features"
        )
    floats, source = grid.numbers([1])
    columns = indices.astype(np.int32)
    columns -= min(columns.min(), 1)
    width = int(columns.max()) + 1

    places = rows * width + columns
    order = np.argsort(places, kind="stable")
    twice = order[1:][np.diff(places[order]) == 0]
    if len(twice):
        raise InputError(f"{grid.table.place(twice[0], 0)} is given twice")
    order = order[floats[order, 0] != 0]
    if isinstance(source, Written):
        source = replace(source, lines=pairs.take(order))
    starts = np.searchsorted(rows[order], np.arange(len(numbers) + 1))

    from scipy.sparse import csr_array

    index = np.int32 if len(order) < 2**31 else np.int64
    parts = floats[order, 0], columns[order].astype(index), starts.astype(index)
    return Matrix(csr_array(parts, shape=(len(numbers), width)), source)


def lines(
    matrix: Matrix, rows: np.ndarray, cells: list[str], names: Sequence[str]
) -> Iterator[str]:
    """Some rows as text, given their stored values as `cells`. The first row states the width."""
    positions, owners, columns = matrix.entries(rows)
    pairs: list[list[str]] = [[name] for name in names]
    kept = np.flatnonzero(matrix.values[positions])
    for k, owner, column in zip(
        kept.tolist(), owners[kept].tolist(), columns[kept].tolist(), strict=True
    ):
        pairs[owner].append(f"{column + 1}:{cells[k]}")
    if rows[0] == 0 and not pairs[0][-1].startswith(f"{matrix.shape[1]}:"):
        pairs[0].append(f"{matrix.shape[1]}:0")
    return (" ".join(row) + "\n" for row in pairs)
