"""Blocks as plain text, Markdown and HTML. Whatever the cells hold stays text."""

import re
from collections.abc import Iterable, Sequence

from mistakebound.text.blocks import Block, Heading, Table


def render_text(blocks: Sequence[Block]) -> str:
    """Lines of prose follow one another; tables and headings stand apart."""
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, str):
            lines.append(block)
            continue
        if isinstance(block, Table):
            rows = _pad([block.header, *block.rows], block.sides)
            body = ["  ".join(row).rstrip() for row in rows]
        else:
            body = [block.words]
        lines += [""] * bool(lines and lines[-1]) + body + [""]
    return "\n".join(lines).rstrip()


def render_markdown(blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_write_markdown, blocks))


def render_html(blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_write_html, blocks))


def write_element(tag: str, words: str, side: str | None = None) -> str:
    """An HTML element that holds the words, aligned to the given side."""
    from html import escape  # its table of entities would slow every start

    style = f' style="text-align:{side}"' if side else ""
    return f"<{tag}{style}>{escape(words)}</{tag}>"


def _pad(rows: Sequence[Sequence[str]], sides: list[str], least: int = 0) -> list[tuple[str, ...]]:
    columns = []
    for column, side in zip(zip(*rows, strict=True), sides, strict=True):
        width, pad = max(least, *map(len, column)), str.ljust if side == "left" else str.rjust
        columns.append([pad(cell, width) for cell in column])
    return list(zip(*columns, strict=True))


def _escape_markdown(words: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&#~]", r"\\\g<0>", " ".join(words.split()))


def _write_markdown(block: Block) -> str:
    if isinstance(block, str):
        return _escape_markdown(block)
    if isinstance(block, Heading):
        return f"## {_escape_markdown(block.words)}"
    cells = [list(map(_escape_markdown, row)) for row in [block.header, *block.rows]]
    header, *rows = _pad(cells, block.sides, 3)
    rule = [
        "-" * (len(cell) - 1) + ("-" if side == "left" else ":")
        for cell, side in zip(header, block.sides, strict=True)
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def _write_html(block: Block) -> str:
    if isinstance(block, str):
        return write_element("p", block)
    if isinstance(block, Heading):
        return write_element("h3", block.words)
    sides = block.sides

    def write_row(tag: str, row: Iterable[str]) -> str:
        cells = (write_element(tag, cell, side) for cell, side in zip(row, sides, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    body = "\n".join(write_row("td", row) for row in block.rows)
    return f"<table><thead>{write_row('th', block.header)}</thead><tbody>{body}</tbody></table>"
