"""The worked solution of a problem."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mistakebound import limits
from mistakebound.core.theorem import NOT_APPLICABLE, Verdict
from mistakebound.errors import check_whole
from mistakebound.families.linear.trace import LinearTrace
from mistakebound.homework.history import History
from mistakebound.homework.problem import Problem
from mistakebound.homework.steps import step_table
from mistakebound.homework.unit import Evaluation
from mistakebound.homework.variants import hinges
from mistakebound.homework.wording import describe_conventions, describe_weights, name_conventions
from mistakebound.runs.bounds import bounds
from mistakebound.storage import PathLike, write_text
from mistakebound.text.blocks import ROWS, Block, Table
from mistakebound.text.page import FORMATS, Page, get_format
from mistakebound.text.words import GAP, format_count, format_list, format_vector

_SMALL, _SMALL_RANK = 150, 6  # the most values, and the rank, whose margin comes at once


class Worked(Page):
    """A page around one table, which can also be had alone and whole, as CSV."""

    def table(self, *, flat: bool = False) -> Table:
        raise NotImplementedError

    def render(self, form: str = "text") -> str:
        if form != "csv":
            return super().render(form)
        from mistakebound.files.writing import csv_lines

        table = self.table(flat=True)
        return csv_lines([table.header, *table.rows])

    def save(self, path: PathLike) -> None:
        """Write a .txt, .md, .tex, .html or .csv file."""
        if get_format(path, FORMATS | {".csv": "csv"}) == "csv":
            write_text(path, self.render("csv") + "\n")
        else:
            super().save(path)


@dataclass(frozen=True, repr=False)
class Solution(Worked):
    """The step table of a run, its answer, the final scores, and what the answer depends on."""

    problem: Problem
    visits: bool
    rows: int | None
    with_bounds: bool
    with_notes: bool
    with_average: bool
    with_vote: bool
    with_pocket: bool

    @property
    def trace(self) -> Any:
        return self.problem.trace

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return bounds(self.trace) if self.with_bounds else []

    @cached_property
    def notes(self) -> list[str]:
        """The conventions left at their defaults on which the answer hinges."""
        return hinges(self.problem) if self.with_notes else []

    def table(self, *, flat: bool = False) -> Table:
        return step_table(
            self.trace, visits=self.visits, rows=None if flat else self.rows, flat=flat
        )

    def blocks(self) -> list[Block]:
        return [describe_conventions(self.trace), *self.working()]

    def working(self) -> list[Block]:
        """All but the line of conventions."""
        trace, table = self.trace, self.table()
        blocks: list[Block] = [table] if table.rows else []
        if any(row[0] == GAP for row in table.rows):
            blocks.append(f"Only {len(table.rows) - 1} rows of the table are shown.")
        blocks += [f"Result: {trace.summary()}.", *self._weights()]
        if trace.data.n <= ROWS:
            blocks.append(f"Mistakes per point: {format_list(trace.counts.tolist())}")
        if isinstance(trace, LinearTrace):
            final = Evaluation(trace.data, trace.learner.rule, trace.weights)
            blocks += [final.table(self.rows and min(self.rows, 20)), final.verdict()]
        others = [verdict for verdict in self.verdicts[1:] if verdict.outcome != NOT_APPLICABLE]
        return [*blocks, *map(str, self.verdicts[:1] + others), *self.notes]

    def record(self) -> dict[str, Any]:
        trace = self.trace
        record = {name: getattr(trace, name) for name in ("mistakes", "status", "epochs", "reason")}
        record |= {"counts": trace.counts.tolist(), **final_weights(trace)}
        if isinstance(trace, LinearTrace):
            bias = trace.learner.rule.bias
            record["updates"] = len(History(trace).updates)
            record["bias_weight"] = trace.exact_b / bias if bias else None
        if self.with_average:
            average = trace.averaged()
            record |= {"averaged_w": average.exact_w, "averaged_b": average.exact_b}
        if self.with_vote:
            vote = trace.voted()
            record |= {"votes": vote.survivals.tolist(), "voted_errors": vote.errors}
        if self.with_pocket:
            best = trace.pocket()
            record |= {"pocket_w": best.exact_w, "pocket_b": best.exact_b}
            record["pocket_errors"] = best.errors
        record.setdefault("updates", trace.updates)
        record |= {"exact": trace.exact, "close_calls": trace.close_calls}
        steps = step_table(trace, visits=self.visits, rows=self.rows, flat=True)
        return record | {
            "conventions": name_conventions(trace),
            "notes": self.notes,
            "verdicts": list(map(asdict, self.verdicts)),
            **steps_record(steps),
        }

    def _weights(self) -> list[str]:
        trace = self.trace
        label = "Final weights" if self.problem.finished else "Weights when it stopped"
        if not isinstance(trace, LinearTrace):
            found = {k: v for k, v in final_weights(trace).items() if v is not None}
            words = [f"{name} = {format_vector(value)}" for name, value in found.items()]
            return [f"{label}: {', '.join(words)}"] if words else []
        lines = [f"{label}: {describe_weights(trace.weights, trace.learner.rule)}"]
        if self.with_average:
            average = describe_weights(trace.averaged().weights, trace.learner.rule)
            lines.append(f"Averaged over all {format_count(trace.visits, 'visit')}: {average}")
        if self.with_vote:
            vote = trace.voted()
            votes, wrong = (
                format_vector(vote.survivals.tolist()),
                format_count(vote.errors, "point"),
            )
            lines.append(
                f"Votes, from the initial weights on: {votes}; the vote gets {wrong} wrong"
            )
        if self.with_pocket:
            best = trace.pocket()
            kept, wrong = (
                describe_weights(best.weights, trace.learner.rule),
                format_count(best.errors, "point"),
            )
            lines.append(f"Pocket: {kept}, with {wrong} wrong")
        if trace.order.batched:
            lines.append(
                f"The mistakes make {format_count(len(History(trace).updates), 'batch update')}."
            )
        return lines


def solve(
    problem: Problem,
    *,
    visits: bool = False,
    rows: int | None = ROWS,
    bounds: bool | None = None,
    notes: bool = True,
    averaged: bool = False,
    voted: bool = False,
    pocket: bool = False,
) -> Solution:
    """Work a problem. The table has a row per mistake, or per visit; `rows=None` leaves none out.

    The theorems' verdicts are given for small data, unless `bounds` says otherwise.
    `averaged` adds the mean of the weights after each visit, `voted` the vote of them all, and
    `pocket` the best of them.

    >>> solution = solve(Problem([[1, 0], [0, "1/3"]], [1, -1], learner="origin"))
    >>> print(solution.render("csv"))
    step,pass,point,x1,x2,y,score,mistake,w1,w2
    1,1,1,1,0,1,0,tie,1,0
    2,1,2,0,1/3,-1,0,tie,1,-1/3
    """
    _, n, width = problem.trace, problem.data.n, problem.data.d + 1  # the run checks the input
    if averaged:
        problem.rule("averaging")
    if voted or pocket:
        problem.rule("a vote or a pocket")
    if bounds is None:
        bounds = n * width <= _SMALL and min(n, width) <= _SMALL_RANK
    return Solution(
        problem,
        visits,
        rows if rows is None else check_whole(rows, "rows", least=1, most=limits.TABLE_ROWS),
        bounds,
        notes,
        averaged,
        voted,
        pocket,
    )


def final_weights(trace: Any) -> dict[str, Any]:
    """What the learner ends with, by name, as numbers or nested lists. It always has w and b."""
    linear = isinstance(trace, LinearTrace)
    found = {"w": trace.exact_w, "b": trace.exact_b} if linear else trace.learned()
    lists = {name: np.asarray(value, object).tolist() for name, value in found.items()}
    return {"w": None, "b": None} | lists


def steps_record(table: Table) -> dict[str, Any]:
    """A flat step table for JSON."""
    kept = [row for row in table.rows if row[0] != GAP]
    steps = [dict(zip(table.header, row, strict=True)) for row in kept]
    numbered = [step | {k: int(step[k]) for k in ("step", "pass", "point")} for step in steps]
    return {"steps": numbered, "steps_complete": len(kept) == len(table.rows)}
