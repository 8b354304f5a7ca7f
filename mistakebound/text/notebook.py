"""The HTML that notebooks show for a result. All text is escaped, and long tables are cut short."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

GAP = "…"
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
    return ", ".join([*map(_words, values[:COLUMNS]), *[GAP] * (len(values) > COLUMNS)])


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
    parts = [f"<p>{element('b', _brief(title))}</p>"]
    if facts:
        pairs = (_row([_brief(name)], [_brief(facts[name])], "left") for name in facts)
        parts.append(f"<table>{''.join(pairs)}</table>")
    lines = list(zip(*(map(_brief, (name, *values)) for name, values in columns), strict=True))
    if rows := lines[1:]:
        if count > len(rows):
            rows.insert(_HEAD, (GAP,) * len(lines[0]))
        parts.append(table(lines[0], rows, "left"))
    return output("".join(parts))


def output(html: str) -> str:
    """HTML in which a notebook does not typeset what lies between dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def table(header: Iterable[str], rows: Iterable[Iterable[str]], align: str) -> str:
    body = "\n".join(_row([], row, align) for row in rows)
    return f"<table><thead>{_row(header, [], align)}</thead><tbody>{body}</tbody></table>"


def element(tag: str, words: str, attributes: str = "") -> str:
    from html import escape  # its table of entities would slow every start

    return f"<{tag}{attributes}>{escape(words)}</{tag}>"


def _row(headings: Iterable[str], values: Iterable[str], align: str) -> str:
    style = f' style="text-align:{align}"'
    cells = [element("th", words, style) for words in headings]
    cells += [element("td", words, style) for words in values]
    return f"<tr>{''.join(cells)}</tr>"


def _words(value: object) -> str:
    return "" if value is None else f"{value:.7g}" if isinstance(value, float) else str(value)


def _brief(value: object) -> str:
    words = _words(value)
    return words if len(words) <= _CELL else words[:_CELL] + GAP
