"""All of a table's cells as floats, in one pass."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mistakebound.errors import InputError, name_option
from mistakebound.exact.matrix import Source
from mistakebound.files import bulk
from mistakebound.files.cells import TRUTH, decimal_mark, is_numeric, is_word, number, rounded
from mistakebound.files.lines import head
from mistakebound.files.precision import SHORT, Written, survey
from mistakebound.files.table import SAMPLE, Table
from mistakebound.threads import in_parts

_FEW_CELLS = 50_000  # read one by one in less time than it takes to import Arrow


@dataclass(frozen=True, eq=False)
class Grid:
    """A float for each cell, NaN if it is no number. A column of words holds indices instead."""

    table: Table
    blocks: list[list[np.ndarray]]  # runs of rows, each held column by column
    words: dict[int, list[str]]  # the distinct cells of each column of words
    decimal: str
    long: bool | None  # whether a cell may say more than its float prints, if known yet

    def __len__(self) -> int:
        return len(self.table.lines)

    def column(self, j: int) -> np.ndarray:
        return np.concatenate([block[j] for block in self.blocks])

    def sample(self, j: int) -> np.ndarray:
        return self.blocks[0][j][:SAMPLE]

    def numbers(self, columns: list[int]) -> tuple[np.ndarray, Source | None]:
        """These columns as checked floats, with their exact values if the floats fall short."""
        floats = np.empty((len(self), len(columns)))
        edges = np.cumsum([0] + [len(block[0]) for block in self.blocks])

        def gather(first: int, last: int) -> None:
            for k in range(first, last):
                chosen = [self.blocks[k][j] for j in columns]
                np.stack(chosen, axis=1, out=floats[edges[k] : edges[k + 1]])

        in_parts(gather, len(self.blocks), floats.size)
        for k, column in enumerate(columns):
            if column in self.words:
                values = np.array([rounded(cell, self.decimal) for cell in self.words[column]])
                floats[:, k] = values[floats[:, k].astype(int)]
        finite = np.isfinite(floats)
        if not finite.all():
            row, k = divmod(int(np.argmin(finite)), len(columns))
            self.refuse(row, columns[k])
        long = self.long
        if long is None:
            digits = survey(self.table.lines, self.decimal, zeros=not floats.all())
            if digits.extreme:
                return _cell_by_cell(self.table, list(self.words), self.decimal).numbers(columns)
            long = digits.long
        if not long and not self.words.keys() & columns:
            return floats, None
        source = Written(self.table.lines, self.table.separator, columns, self.decimal)
        return floats, source if source.adds_to(floats.reshape(-1)) else None

    def refuse(self, row: int, column: int) -> None:
        """Say why a cell is not a number."""
        try:
            number(self.table.cells(row)[column], self.decimal, self.table.place(row, column))
        except InputError as error:
            advice = f"; leave this column out of {name_option('features')}" * (
                column in self.words
            )
            raise InputError(f"{error}{advice}") from None


def parse(table: Table, decimal: str | None) -> Grid:
    """A table is read, or refused, cell by cell, unless it is large and its numbers are plain."""
    sample = list(zip(*map(table.cells, range(len(head(table.lines)))), strict=True))
    wordy = [j for j, cells in enumerate(sample) if _holds_words(cells)]
    if len(table.lines) * table.width > _FEW_CELLS:
        truths = [
            j
            for j, cells in enumerate(sample)
            if cells[0].lower() in TRUTH and not _holds_words(cells)
        ]
        # Points that all read as decimals need no closer look, except among semicolons.
        mark = decimal or (_decimal(table) if table.separator == ";" else ".")
        plain = bulk.read(table, wordy + truths, mark)
        if plain is None and mark == "." and (decimal := decimal or _decimal(table)) == ",":
            plain = bulk.read(table, wordy + truths, mark := ",")
        if plain is not None:
            blocks, words = plain
            if all(cell.lower() in TRUTH for j in truths for cell in words[j]):
                for j in truths:
                    values = np.array([rounded(cell, mark) for cell in words.pop(j)])
                    for block in blocks:
                        block[j] = values[block[j].astype(int)]
                return Grid(table, blocks, words, mark, long=None)
    return _cell_by_cell(table, wordy, decimal or _decimal(table))


def _holds_words(cells: tuple[str, ...]) -> bool:
    numbers = sum(map(is_numeric, cells))
    return not numbers or sum(map(is_word, cells)) > numbers


def _decimal(table: Table) -> str:
    comma = '"' if table.separator == "," else ","  # what shows that a cell may hold a comma
    if not table.lines.holds(".") and not table.lines.holds(comma):
        return "."
    marked = (
        (table.numbers[row], table.cells(row))
        for row, line in enumerate(table.lines)
        if "." in line or comma in line
    )
    return decimal_mark(marked, table.separator)


def _cell_by_cell(table: Table, wordy: list[int], decimal: str) -> Grid:
    coders: dict[int, dict[str, int]] = {j: {} for j in wordy}
    long = False

    def values() -> Iterator[float]:
        nonlocal long
        for cells in table.rows():
            for j, cell in enumerate(cells):
                if j in coders:
                    yield coders[j].setdefault(cell, len(coders[j]))
                else:
                    long = long or len(cell) > SHORT or "/" in cell or "⁄" in cell
                    yield rounded(cell, decimal)

    floats = np.fromiter(values(), float).reshape(-1, table.width)
    subnormal = bool((np.abs(floats[floats != 0]) < sys.float_info.min).any())
    words = {j: list(coders[j]) for j in wordy}
    return Grid(table, [list(floats.T)], words, decimal, long or subnormal)
