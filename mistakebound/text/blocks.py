"""What a page is made of: lines of prose, headings and tables."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from mistakebound import limits
from mistakebound.errors import InputError
from mistakebound.text.words import GAP

ROWS = 60  # the longest table that is shown whole by default


@dataclass(frozen=True)
class Table:
    """Cells of text under a header. Columns are aligned right, but for those numbered in `left`."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: Collection[int] = ()

    @property
    def sides(self) -> list[str]:
        """The alignment of each column."""
        return ["left" if k in self.left else "right" for k in range(len(self.header))]


@dataclass(frozen=True)
class Heading:
    words: str
    new_page: bool = False


Block = str | Table | Heading


def build_table(
    header: Sequence[str], count: int, row: Callable[[int], list[str]], most: int | None
) -> Table:
    """A table of `count` rows. Past `most`, it has the first and the last with a gap between."""
    if most is None or count <= most:
        if count > limits.TABLE_ROWS:
            raise InputError(f"the table has {count:,} rows; the limit is {limits.TABLE_ROWS:,}")
        return Table(header, [row(k) for k in range(count)])
    first, last = range(max(most // 2, 1)), range(count - most // 4, count)
    return Table(header, [*map(row, first), [GAP] * len(header), *map(row, last)])
