"""Which of order, margin and radius differ between two runs."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from mistakebound.errors import InputError
from mistakebound.geometry import Geometry, measure
from mistakebound.homework.problem import Problem
from mistakebound.text.blocks import Block, Table
from mistakebound.text.page import Page
from mistakebound.text.words import format_points

_WORDS = {True: "yes", False: "no", None: "too close to tell"}
_REPEATED = {"cyclic", "shuffle"}  # both repeat one list, pass after pass


@dataclass(frozen=True, repr=False)
class Comparison(Page):
    first: Problem
    second: Problem

    @cached_property
    def geometries(self) -> list[Geometry]:
        return [
            measure(
                problem.data, bias=abs(problem.start_run().classifier.bias) or False
            ).tightened()
            for problem in (self.first, self.second)
        ]

    @cached_property
    def differs(self) -> dict[str, bool | None]:
        """Whether each differs: proved either way, or None if the certified brackets overlap."""
        one, other = self.geometries
        return {
            "order": self._orders_differ(),
            "margin": _differ(one.margin_squared, other.margin_squared),
            "radius": _differ(one.radius_squared, other.radius_squared),
        }

    def blocks(self) -> list[Block]:
        cells = [
            {
                "order": f"{problem.order.name}: {format_points(_list_first_pass(problem), 8)}",
                "margin": f"{geometry.margin:.7g}" if geometry.separable else "none",
                "radius": f"{geometry.radius:.7g}",
                "R²/γ²": f"{geometry.bound:.7g}" if geometry.bound else "none",
                "mistakes": f"{problem.trace.mistakes:,}" + " so far" * (not problem.finished),
            }
            for problem, geometry in zip((self.first, self.second), self.geometries, strict=True)
        ]
        verdicts = {name: _WORDS[differs] for name, differs in self.differs.items()}
        rows = [[name, cells[0][name], cells[1][name], verdicts.get(name, "")] for name in cells[0]]
        found = [name for name, differs in self.differs.items() if differs]
        summary = f"The runs differ in: {', '.join(found) or 'none of order, margin and radius'}."
        lines = ["The margin and radius include the bias input."] * any(
            g.bias for g in self.geometries
        )
        return [Table(["", "first", "second", "differs"], rows), summary, *lines]

    def record(self) -> dict[str, Any]:
        traces = self.first.trace, self.second.trace
        record = {
            name: [getattr(g, name) for g in self.geometries] for name in ("margin", "radius")
        }
        record |= {name: [getattr(t, name) for t in traces] for name in ("mistakes", "status")}
        return {"differs": self.differs, **record}

    def _orders_differ(self) -> bool:
        """The same points are compared as they are visited; other points, by their numbers."""
        one, other = problems = self.first, self.second
        if one.order.name != other.order.name and {one.order.name, other.order.name} != _REPEATED:
            return True
        if one.order.reshuffles and one.order.seed != other.order.seed:
            return True
        labelled = [list(zip(map(tuple, p.data.exact_X), p.data.y, strict=True)) for p in problems]
        if Counter(labelled[0]) == Counter(labelled[1]):
            return [labelled[0][k] for k in _list_first_pass(one)] != [
                labelled[1][k] for k in _list_first_pass(other)
            ]
        return _list_first_pass(one) != _list_first_pass(other)


def compare(first: Problem, second: Problem) -> Comparison:
    """Set two runs side by side, and say which of order, margin and radius differ.

    Parameters
    ----------
    first, second
        Each a `Problem` whose learner predicts by one hyperplane.

    Examples
    --------
    >>> near = Problem([[-1, -1], [1, 0], [-1, 1.5]], [1, -1, 1], learner="origin")
    >>> compare(near, near.but(start=1)).differs
    {'order': True, 'margin': False, 'radius': False}
    """
    for problem in (first, second):
        if not problem.start_run().classifier.planar:
            raise InputError(f"comparing is for one hyperplane, not the {problem.learner.title}")
    return Comparison(first, second)


def _list_first_pass(problem: Problem) -> list[int]:
    return next(problem.order.passes(problem.data.n)).tolist()


def _differ(one: tuple[Fraction, Fraction], other: tuple[Fraction, Fraction]) -> bool | None:
    if one[1] < other[0] or other[1] < one[0]:
        return True
    return False if len({*one, *other}) == 1 else None
