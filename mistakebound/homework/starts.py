"""One problem from each starting point, side by side."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mistakebound import limits
from mistakebound.errors import InputError
from mistakebound.families.linear.trace import LinearTrace
from mistakebound.homework.history import History
from mistakebound.homework.problem import Problem
from mistakebound.homework.solution import Worked, final_weights
from mistakebound.homework.wording import describe_conventions
from mistakebound.text.blocks import Block, Table
from mistakebound.text.words import GAP, format_number, format_points, format_vector

_SIDE_BY_SIDE, _UPDATES = 6, 20  # the most starts, and updates of each, in the progression table


@dataclass(frozen=True, repr=False)
class Starts(Worked):
    """`problems[k]` begins at place k of the order."""

    problems: list[Problem]

    @cached_property
    def rows(self) -> list[int]:
        """The row at which each run begins."""
        first = self.problems[0]
        return first.order.sequence(first.data.n).tolist()

    @property
    def mistakes(self) -> list[int | None]:
        """The count from each start; None where the run has no end."""
        return [p.trace.mistakes if p.finished else None for p in self.problems]

    def extreme(self, pick: Any) -> tuple[int | None, list[int]]:
        """The `min` or `max` count among the runs that end, and the first rows that attain it."""
        count = pick((m for m in self.mistakes if m is not None), default=None)
        runs = zip(self.rows, self.mistakes, strict=True)
        return count, [row for row, m in runs if m == count and m is not None]

    def table(self, *, flat: bool = False) -> Table:
        rows = []
        for row, problem in zip(self.rows, self.problems, strict=True):
            trace = problem.trace
            so_far = "" if problem.finished or flat else " so far"
            cells = {"start": str(row + 1), "mistakes": f"{trace.mistakes}{so_far}"}
            cells |= {"passes": str(trace.epochs), "status": trace.status}
            if isinstance(trace, LinearTrace):
                w = trace.exact_w
                columns = {f"w{j}": format_number(value) for j, value in enumerate(w, 1)}
                cells |= columns if flat else {"w": format_vector(w, 6)}
                cells |= {"b": format_number(trace.exact_b)} if trace.learner.rule.bias else {}
            rows.append(list(cells.values()))
        return Table(list(cells), rows)

    def extremes(self) -> list[str]:
        found = {"Fewest": self.extreme(min), "Most": self.extreme(max)}
        among = " among the runs that end" * (None in self.mistakes)
        return [
            f"{word} mistakes{among}: {count:,}, "
            f"from start {format_points(starts).replace(', ', ' or ')}."
            for word, (count, starts) in found.items()
            if count is not None
        ]

    def blocks(self) -> list[Block]:
        first = self.problems[0].trace
        line = describe_conventions(first).replace("from point 1;", "from each point;")
        blocks: list[Block] = [line, self.table()]
        if isinstance(first, LinearTrace) and len(self.problems) <= _SIDE_BY_SIDE:
            what = "(w, b)" if first.learner.rule.bias else "w"
            blocks += [f"{what} after each update:", self._progressions()]
        return [*blocks, *self.extremes()]

    def record(self) -> dict[str, Any]:
        starts = [
            {"start": row + 1}
            | {name: getattr(problem.trace, name) for name in ("mistakes", "status", "epochs")}
            | {"counts": problem.trace.counts.tolist(), **final_weights(problem.trace)}
            for row, problem in zip(self.rows, self.problems, strict=True)
        ]
        return {"starts": starts, "fewest": self.extreme(min)[0], "most": self.extreme(max)[0]}

    def _progressions(self) -> Table:
        columns = []
        for problem in self.problems:
            history = History(problem.trace)
            path = map(history.weights, history.updates[:_UPDATES].tolist())
            cells = [
                format_vector(at.w[:7].fractions() + [at.b] * bool(history.rule.bias), 7)
                for at in path
            ]
            columns.append(cells + [GAP] * (len(history.updates) > _UPDATES))
        rows = [
            [str(k + 1), *(column[k] if k < len(column) else "" for column in columns)]
            for k in range(max(map(len, columns)))
        ]
        return Table(["update", *(f"start {k + 1}" for k in self.rows)], rows)


def all_starts(problem: Problem) -> Starts:
    """Run the problem from every starting point.

    >>> all_starts(Problem([[-1, -1], [1, 0], [-1, 10]], [1, -1, 1], learner="origin")).mistakes
    [6, 1, 6]
    """
    places = problem.order.length(problem.data.n)
    if places > limits.STARTS:
        raise InputError(f"{places:,} starts are too many to list; the limit is {limits.STARTS:,}")
    return Starts([problem.but(start=start) for start in range(places)])
