"""A table as lines of text. Lines are split into cells only when needed, which keeps it quick."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from mistakebound.errors import InputError, quote
from mistakebound.files.spans import Spans

SPACES = " "  # as a separator: any run of spaces and tabs
SAMPLE = 200  # the lines from which a table's form is worked out

_SPACED = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
_LISTED = 6


def split(line: str, separator: str) -> list[str]:
    """The cells of a line, without quotes or stray spaces."""
    if separator == SPACES:
        if '"' not in line:
            return line.split()
        cells = [quoted or bare for quoted, bare in _SPACED.findall(line)]
    elif '"' not in line:
        cells = line.split(separator)
    else:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error:  # a vast cell or a stray carriage return: the row is then too short
            cells = [line]
    return [cell.strip() for cell in cells]


def trimmed(cells: list[str]) -> list[str]:
    """The cells up to the last one that is not empty."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def counted(noun: str, numbers: Sequence[int]) -> str:
    """Numbers as ranges, for a message.

    >>> counted("line", [1, 2, 3, 7]), counted("column", [5])
    ('lines 1-3, 7', 'column 5')
    """
    spans: list[list[int]] = []
    for number in numbers:
        if spans and spans[-1][1] == number - 1:
            spans[-1][1] = number
        else:
            spans.append([number, number])
    words = [f"{first}-{last}" if first < last else str(first) for first, last in spans[:_LISTED]]
    more = f", ... ({len(numbers):,} in all)" if len(spans) > _LISTED else ""
    return f"{noun}{'s' * (len(numbers) > 1)} {', '.join(words)}{more}"


@dataclass(frozen=True, eq=False)
class Table:
    """The lines that hold rows, and each one's number in the file. Columns count from 0."""

    lines: Spans
    numbers: np.ndarray
    separator: str
    width: int
    header: list[str] | None = None
    notes: list[str] = field(default_factory=list)  # on what was skipped

    def cells(self, row: int) -> list[str]:
        """One row, checked to be as wide as the table."""
        cells = split(self.lines[row], self.separator)
        if len(cells) < self.width or any(cells[self.width :]):
            count = len(trimmed(cells))
            raise InputError(
                f"line {self.numbers[row]} has {count} cell{'s' * (count != 1)}, "
                f"but the table has {self.width} columns: {quote(self.lines[row])}"
            )
        return cells[: self.width]

    def rows(self) -> Iterator[list[str]]:
        return map(self.cells, range(len(self.lines)))

    def name(self, column: int) -> str:
        return self.header[column] if self.header else ""

    def title(self, column: int) -> str:
        """A column, for a message."""
        name = self.name(column)
        return f"column {column + 1}" + (f" ({quote(name)})" if name else "")

    def place(self, row: int, column: int) -> str:
        """A cell, for a message."""
        return f"line {self.numbers[row]}, {self.title(column)}"
