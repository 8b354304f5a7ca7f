"""The step table of a run, for any learner."""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from mistakebound import limits
from mistakebound.families.linear.rule import LinearRule
from mistakebound.families.linear.trace import LinearTrace
from mistakebound.homework.history import History, Step
from mistakebound.text.blocks import Table, build_table
from mistakebound.text.words import GAP, format_number, format_vector

_NUMBERED = {"step": "step", "pass": "pass", "row": "point"}
_COORDINATES = 6  # shown of a vector, unless the table is to be whole


def step_table(trace: Any, *, visits: bool, rows: int | None, flat: bool = False) -> Table:
    """A row per mistake, or per visit. Past `rows` rows, the middle is left out.

    `flat` gives each coordinate a column, as a spreadsheet wants.
    """
    if not isinstance(trace, LinearTrace):
        return _general_table(trace, visits, rows)
    history = History(trace)
    step = history.step if visits else history.mistake
    shown = slice(None if flat or rows is None else _COORDINATES + 1)

    def cells(step: Step) -> dict[str, str]:
        x, w = step.x[shown].fractions(), step.after.w[shown].fractions()
        return step_cells(step, x, w, step.after.b, history.rule, whole=rows is None, flat=flat)

    count = history.visits if visits else trace.mistakes
    return build_table(
        list(cells(history.step(0))), count, lambda k: [*cells(step(k)).values()], rows
    )


def step_cells(
    step: Any,
    x: Sequence[Any],
    w: Sequence[Any],
    b: Any,
    rule: LinearRule,
    *,
    whole: bool,
    flat: bool,
) -> dict[str, str]:
    """One row of the table by column, for an exact step or one in floats."""

    def spread(name: str, numbers: Sequence[Any]) -> dict[str, str]:
        if flat:
            return {f"{name}{j}": format_number(number) for j, number in enumerate(numbers, 1)}
        return {name: format_vector(numbers, None if whole else _COORDINATES)}

    cells = {"step": str(step.visit + 1), "pass": str(step.epoch + 1), "point": str(step.row + 1)}
    cells |= spread("x", x)
    cells |= {"y": str(step.y) if flat else f"{step.y:+d}", "score": format_number(step.score)}
    numbered = step.kind if flat else f"{step.mistakes}: {step.kind}"
    cells["mistake"] = "no" if step.kind == "right" else numbered
    weights = spread("w", w)
    if rule.bias:
        weights["b"] = format_number(b)
        if rule.bias != 1:
            weights["bias weight"] = format_number(b / rule.bias)
    return cells | {name if flat else f"{name} after": cell for name, cell in weights.items()}


def _general_table(trace: Any, visits: bool, rows: int | None) -> Table:
    """The trace's own columns, which count from 0."""
    columns = trace.columns() | trace.exact_columns()
    header = [
        _NUMBERED.get(name) or re.sub(r"^w(\d+)", lambda w: f"w{int(w[1]) + 1}", name)
        for name in columns
    ]

    def mistake(k: int) -> list[str]:
        return [
            _format_cell(c[k] + 1 if name in _NUMBERED else c[k]) for name, c in columns.items()
        ]

    if not visits:
        return build_table(header, len(trace.indices), mistake, rows)
    visited = list(islice(trace.visited(), rows or limits.TABLE_ROWS + 1))

    def visit(k: int) -> list[str]:
        epoch, row, number = visited[k]
        if number is not None:
            return mistake(number)
        clean = {"step": k + 1, "pass": epoch + 1, "row": row + 1, "kind": "right"}
        return [str(clean.get(name, "")) for name in columns]

    table = build_table(header, len(visited), visit, None)
    return Table(header, [*table.rows, *[[GAP] * len(header)] * (len(visited) < trace.visits)])


def _format_cell(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return format_number(float(value))
    return format_number(value) if isinstance(value, Fraction) else str(value)
