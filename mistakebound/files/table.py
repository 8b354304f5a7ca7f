"""A table's data as columns of floats or words. A large, plain one is parsed by pandas."""

import io
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, groupby
from typing import Any

import numpy as np

from mistakebound.errors import InputError, advise, quote
from mistakebound.files import cells
from mistakebound.files.rows import (
    COMMENT,
    SAMPLE,
    SPACES,
    Layout,
    Rows,
    split,
    split_rows,
    trim,
)
from mistakebound.text.words import format_count

_LARGE = 2_000_000  # bytes; fewer are read in less time than it takes to import pandas
_HEAD_LINES, _HEAD_BYTES = 30, 10_000  # of a large text, which together show its form
_REMARK = re.compile(r'\s#\s[^"#]*$')
_INNER_QUOTE = re.compile(rb'"(?<=\S")\S')  # among spaces it is text, which pandas would drop
_LISTED = 6

Coded = tuple[list[str], np.ndarray]  # a column's distinct cells, and each row's index into them


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of data, all as wide. Rows and columns count from 0, except in messages."""

    rows: Sequence[Sequence[str]]
    lines: Sequence[int]  # each row's number in the file
    names: list[str] | None
    floats: list[np.ndarray]  # by column; not finite where a cell is no number
    words: dict[int, Coded]  # the columns that hold mostly words, or nothing
    decimal: str
    long: bool  # whether a cell may say more than its float prints
    notes: list[str] = field(default_factory=list)  # on what was skipped
    unit: str = "line"

    def __len__(self) -> int:
        return len(self.lines)

    def name(self, column: int) -> str:
        return " ".join(self.names[column].split()) if self.names else ""

    def title(self, column: int) -> str:
        """A column, for a message."""
        return f"column {column + 1}" + (f" ({quote(name)})" if (name := self.name(column)) else "")

    def place(self, row: int, column: int) -> str:
        """A cell, for a message."""
        return f"{self.unit} {self.lines[row]}, {self.title(column)}"

    def code(self, column: int) -> Coded:
        """Any column as its distinct cells. Equal numbers may come as one cell, spelt anew."""
        if column in self.words:
            return self.words[column]
        values = self.floats[column]
        low, high = values.min(), values.max()
        if not -(2.0**53) < low <= high < 2.0**53 or self.rows[0][column].isalpha():
            return _code(row[column] for row in self.rows)
        distinct, codes = np.unique([low, high]), (values != low).view(np.int8)
        if not ((values == high) | (values == low)).all():
            distinct, codes = np.unique(values, return_inverse=True)
        return [repr(value).replace(".", self.decimal) for value in distinct.tolist()], codes


@dataclass(frozen=True, eq=False)
class Lines(Sequence[list[str]]):
    """The lines from `start` on, split when asked for: a million rows need no million lists."""

    text: bytes
    start: int
    separator: str

    @cached_property
    def _starts(self) -> np.ndarray:
        ends = np.flatnonzero(np.frombuffer(self.text, np.uint8)[self.start : -1] == ord("\n"))
        return np.concatenate([[0], ends + 1])[: len(self.text) - self.start] + self.start

    def holds(self, mark: bytes) -> bool:
        return self.text.find(mark, self.start) >= 0

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, row: Any) -> Any:
        start = int(self._starts[row]) if row else self.start
        end = self.text.find(b"\n", start)
        return split(self.text[start : end if end >= 0 else None].decode(), self.separator)


def make_table(content: bytes | Rows, header: bool | None, decimal: str | None) -> Table:
    """The table in some text or rows. `header` and `decimal` overrule what is found."""
    if isinstance(content, bytes) and len(content) > _LARGE:
        with suppress(ValueError):  # row by row, it is then read or its fault is named
            return _parse_plain(content, header, decimal)
    rows = split_rows(content) if isinstance(content, bytes) else content
    if not rows.records:
        return _parse_rows(rows, Layout(rows, header), decimal)
    body = {line: row for line, row in rows.cells.items() if line}
    if not any(body.values()):
        raise InputError("it is empty")
    return replace(parse_cells(body, rows.cells.get(0), decimal or "."), unit="record")


def parse_cells(body: dict[int, list[str]], names: list[str] | None, decimal: str) -> Table:
    """The table of some equally long rows, given by line number."""
    rows = list(body.values())
    columns = list(zip(*rows, strict=True))
    words = {j: _code(column) for j, column in enumerate(columns) if _holds_words(column)}
    floats = [
        _round_words(words[j], decimal) if j in words else cells.round_cells(column, decimal)
        for j, column in enumerate(columns)
    ]
    long = cells.may_be_long(chain.from_iterable(columns))
    return Table(rows, list(body), names, floats, words, decimal, long)


def _parse_rows(rows: Rows, layout: Layout, decimal: str | None) -> Table:
    body = {}
    for line in layout.lines:
        row, text = rows.cells[line], rows.lines[line - 1] if rows.lines else ""
        if "#" in text and _REMARK.search(text):
            row = split(_REMARK.sub("", text), rows.separator)
        if len(row) < layout.width or any(row[layout.width :]):
            advice = f"; if the data starts after line {layout.doubtful}, give "
            raise InputError(
                f"line {line} has {format_count(len(trim(row)), 'cell')}, but the table has "
                f"{layout.width} columns: {quote(text or ', '.join(trim(row)))}"
                + (advice + advise("skip", layout.doubtful))
                * (line <= layout.doubtful)
            )
        body[line] = row[: layout.width]
    decimal = decimal or cells.find_decimal(body.items(), rows.separator)
    skipped = {"title line": layout.titles, "comment line": layout.comments}
    notes = [f"skipped {name_numbers(kind, lines)}" for kind, lines in skipped.items() if lines]
    table = parse_cells(body, layout.names, decimal)
    return replace(table, notes=notes + ["decimal commas"] * (decimal == ","))


def _parse_plain(text: bytes, header: bool | None, decimal: str | None) -> Table:
    """The form from the first lines and the rest from pandas; ValueError if it is not plain."""
    stream = io.BytesIO(text)
    top = [stream.readline() for _ in range(_HEAD_LINES)] + stream.readlines(_HEAD_BYTES)
    rows = split_rows(b"".join(top))
    text = text.rstrip(b"\n") if text.endswith(b"\n\n") else text
    rest = Lines(text, min(stream.tell(), len(text)), rows.separator)
    layout = Layout(rows, header, rest.__len__)
    head, first = _parse_rows(rows, layout, decimal), layout.lines[0]
    body = Lines(text, sum(map(len, top[: first - 1])), rows.separator)
    # Among semicolons, a point that only comes later may stand for thousands.
    points = head.decimal == "." and (body.separator != ";" or b"." in b"".join(top[first - 1 :]))
    if any(map(body.holds, [b"#", b"\0", *[b"."] * (not points)])):
        raise ValueError
    frame = _call_pandas(body, head)
    factors = {j: column.factorize() for j, column in frame.items() if column.dtype != float}
    coded = {j: (list(map(str.strip, seen)), codes) for j, (codes, seen) in factors.items()}
    floats = [
        _round_words(coded[j], head.decimal) if j in coded else frame[j].to_numpy()
        for j in range(layout.width)
    ]
    found = [coded[j][0] if j in coded else [] for j in frame]
    ragged = "" in found[layout.width - 1] or any(map(any, found[layout.width :]))
    # Only a zero can be a number that underflowed.
    enough = cells.LONG if all(column.all() for column in floats) else cells.EXTREME
    digits = cells.survey(memoryview(text)[body.start :], head.decimal, enough)
    if ragged or any(map(COMMENT.match, found[0])) or digits == cells.EXTREME:
        raise ValueError
    return replace(
        head,
        rows=body,
        lines=range(first, first + len(frame)),
        floats=floats,
        words={j: coded[j] for j in head.words},
        long=digits == cells.LONG or cells.may_be_long(chain.from_iterable(found)),
    )


def _call_pandas(body: Lines, head: Table) -> Any:
    """A row for each line, with text wherever the first rows have other than numbers."""
    import pandas as pd

    plain = [j not in head.words and not cell.isalpha() for j, cell in enumerate(head.rows[0])]
    plain += [False] * (len(body[0]) - len(plain))
    quoted, stream = body.holds(b'"'), io.BytesIO(body.text)
    stream.seek(body.start)
    rounds_well = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
    frame = pd.read_csv(
        stream,
        sep=r"\s+" if body.separator == SPACES else body.separator,
        decimal=head.decimal,
        header=None,
        dtype={j: float if numbers else object for j, numbers in enumerate(plain)},
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=quoted,
        **{} if rounds_well else {"float_precision": "round_trip"},
    )
    inner = quoted and body.separator == SPACES and _INNER_QUOTE.search(body.text)
    if inner or (quoted and len(frame) != len(body)) or frame.shape[1] != len(plain):
        raise ValueError
    return frame


def _code(column: Iterable[str]) -> Coded:
    seen: dict[str, int] = {}
    codes = [seen.setdefault(cell, len(seen)) for cell in column]
    return list(seen), np.array(codes)


def _round_words(coded: Coded, decimal: str) -> np.ndarray:
    distinct, codes = coded
    numbers = [cell if cells.is_numeric(cell) else "nan" for cell in distinct]
    if set(numbers) == {"nan"}:
        return np.broadcast_to(np.nan, len(codes))
    return cells.round_cells(numbers, decimal)[codes]


def _holds_words(column: Sequence[str]) -> bool:
    if all(map(cells.is_numeric, column[:10])):
        return False
    filled = [cell for cell in column[:SAMPLE] if not cells.is_missing(cell)]
    if not filled:
        return not any(map(cells.is_numeric, column))
    return 2 * sum(map(cells.is_numeric, filled)) < len(filled)


def find_ranges(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """The first and last of each run of consecutive numbers."""
    runs = (list(run) for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return [(run[0][1], run[-1][1]) for run in runs]


def name_numbers(noun: str, numbers: Sequence[int]) -> str:
    """Numbers as ranges, for a message.

    >>> name_numbers("line", [1, 2, 3, 7]), name_numbers("column", [5])
    ('lines 1-3, 7', 'column 5')
    """
    ranges = find_ranges(numbers)
    words = [f"{first}-{last}" if first < last else str(first) for first, last in ranges[:_LISTED]]
    more = f", ... ({len(numbers):,} in all)" if len(ranges) > _LISTED else ""
    return f"{noun}{'s' * (len(numbers) > 1)} {', '.join(words)}{more}"
