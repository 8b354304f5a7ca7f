"""The HTML that notebooks show for a result. All text is escaped, and long tables are cut short."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from mistakebound.text.blocks import Table
from mistakebound.text.render import render_html, write_element
from mistakebound.text.words import ELLIPSIS, cut_text, format_list

GAP = ELLIPSIS
COLUMNS = 8  # the most features or weights shown
_HEAD, _TAIL = 12, 4
_CELL = 300  # characters


def ends(count: int) -> list[int]:
    """Which of this many rows to show: all, or the first and the last few."""
    if count <= _HEAD + _TAIL + 1:
        return list(range(count))
    return [*range(_HEAD), *range(count - _TAIL, count)]


def listed(values: Any) -> str:
    """The first few of a vector's values, as text."""
    return format_list(values, COLUMNS, _format_cell)


def panel(
    title: str,
    facts: Mapping[str, object] | None = None,
    columns: Iterable[tuple[str, Sequence[object]]] = (),
    *,
    count: int = 0,
) -> str:
    """A title, named facts, and (name, values) columns that hold the `ends` of `count` rows.

    >>> "<b>a &lt; b</b>" in panel("a < b")
    True
    """
    parts = [f"<p>{write_element('b', _format_cell(title))}</p>"]
    if facts:
        parts += ["<table>", *(_write_fact(name, facts[name]) for name in facts), "</table>"]
    lines = list(zip(*(map(_format_cell, (name, *cells)) for name, cells in columns), strict=True))
    if rows := lines[1:]:
        header = lines[0]
        if count > len(rows):
            rows.insert(_HEAD, (GAP,) * len(header))
        parts.append(render_html([Table(header, rows, left=range(len(header)))]))
    return disable_mathjax("".join(parts))


def disable_mathjax(html: str) -> str:
    """HTML in which a notebook does not typeset what lies between dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def _write_fact(name: str, value: object) -> str:
    heading = write_element("th", _format_cell(name), "left")
    return f"<tr>{heading}{write_element('td', _format_cell(value), 'left')}</tr>"


def _format_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.7g}"
    return "" if value is None else cut_text(value, _CELL)
