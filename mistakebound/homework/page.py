"""Pages of text and tables, written out as plain text, Markdown, HTML or LaTeX."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mistakebound import limits
from mistakebound.errors import InputError, check_choice
from mistakebound.storage import PathLike, write_text
from mistakebound.text import notebook

GAP = "..."
ROWS = 60  # the longest table that is shown whole by default
FORMATS = {".txt": "text", ".md": "markdown", ".tex": "latex", ".html": "html"}


@dataclass(frozen=True)
class Table:
    """Cells of text under a header."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Heading:
    words: str
    new_page: bool = False


Block = str | Table | Heading


class Page:
    """Something to read. It prints as text, displays in Jupyter, and saves by file suffix."""

    def blocks(self) -> Sequence[Block]:
        raise NotImplementedError

    def record(self) -> dict[str, Any]:
        """The page's facts, for JSON. Points count from 1, and exact numbers are Fractions."""
        raise NotImplementedError

    def render(self, form: str = "text") -> str:
        """The page as "text", "markdown", "html" or "latex" (a whole document)."""
        check_choice(form, "the format", FORMATS.values())
        if form == "latex":
            from mistakebound.homework.latex import document

            return document(self.blocks())
        if form == "text":
            return _text(self.blocks())
        return "\n\n".join(map(_markdown if form == "markdown" else _html, self.blocks()))

    def save(self, path: PathLike) -> None:
        """Write a .txt, .md, .tex or .html file."""
        form = format_of(path, FORMATS)
        head = '<!DOCTYPE html>\n<meta charset="utf-8">\n' if form == "html" else ""
        write_text(path, f"{head}{self.render(form)}\n")

    def _repr_html_(self) -> str:
        return notebook.output(self.render("html"))

    def __repr__(self) -> str:
        return self.render()


@dataclass(frozen=True, repr=False)
class Blocks(Page):
    """A page that is just its blocks."""

    content: Sequence[Block]

    def blocks(self) -> Sequence[Block]:
        return self.content


def elided(
    header: Sequence[str], count: int, row: Callable[[int], list[str]], most: int | None
) -> Table:
    """A table of `count` rows. Past `most`, it has the first and the last with a gap between."""
    if most is None or count <= most:
        if count > limits.TABLE_ROWS:
            raise InputError(f"the table has {count:,} rows; the limit is {limits.TABLE_ROWS:,}")
        return Table(header, [row(k) for k in range(count)])
    first, last = range(max(most // 2, 1)), range(count - most // 4, count)
    return Table(header, [*map(row, first), [GAP] * len(header), *map(row, last)])


def format_of(path: PathLike, formats: dict[str, str]) -> str:
    """The format that a file's suffix names."""
    suffix = Path(path).suffix.lower()
    if suffix not in formats:
        raise InputError(f"{path} must end in one of {', '.join(formats)}")
    return formats[suffix]


def _padded(rows: Sequence[Sequence[str]], least: int = 0) -> list[list[str]]:
    widths = [max(least, *map(len, column)) for column in zip(*rows, strict=True)]
    return [[cell.rjust(width) for cell, width in zip(row, widths, strict=True)] for row in rows]


def _text(blocks: Sequence[Block]) -> str:
    """Lines of prose follow one another; tables and headings stand apart."""
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, str):
            lines.append(block)
            continue
        if isinstance(block, Table):
            body = ["  ".join(row).rstrip() for row in _padded([block.header, *block.rows])]
        else:
            body = [block.words]
        lines += [""] * bool(lines and lines[-1]) + body + [""]
    return "\n".join(lines).rstrip()


def _markdown(block: Block) -> str:
    def escaped(words: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|$&#~]", r"\\\g<0>", " ".join(words.split()))

    if isinstance(block, str):
        return escaped(block)
    if isinstance(block, Heading):
        return f"## {escaped(block.words)}"
    header, *rows = _padded([list(map(escaped, row)) for row in [block.header, *block.rows]], 3)
    rule = ["-" * (len(cell) - 1) + ":" for cell in header]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def _html(block: Block) -> str:
    if isinstance(block, Table):
        return notebook.table(block.header, block.rows, "right")
    return (
        notebook.element("p", block)
        if isinstance(block, str)
        else notebook.element("h3", block.words)
    )
