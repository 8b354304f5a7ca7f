"""The worked solution of a problem."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from mistakebound import limits
from mistakebound.errors import check_whole
from mistakebound.homework.conventions import (
    describe_conventions,
    list_notes,
    name_conventions,
)
from mistakebound.homework.evaluation import Scoring
from mistakebound.homework.problem import Problem
from mistakebound.homework.steps import (
    Worked,
    list_moments,
    record_steps,
    tabulate_steps,
)
from mistakebound.homework.weights import (
    describe_weights,
    find_bias_weight,
    record_weights,
)
from mistakebound.readouts import Readout, VotedReadout
from mistakebound.runs import bounds
from mistakebound.text.blocks import ROWS, Block, Table
from mistakebound.text.words import GAP, format_count, format_list, format_vector
from mistakebound.theorem import NOT_APPLICABLE, Verdict
from mistakebound.trace import Trace

_SMALL, _SMALL_RANK = 150, 6  # the most values, and the rank, whose margin comes at once


@dataclass(frozen=True, repr=False)
class Solution(Worked):
    """The step table of a run, its answer, the final scores, and what the answer depends on."""

    problem: Problem
    visits: bool
    rows: int | None
    with_bounds: bool
    with_notes: bool
    average: Readout | None
    vote: VotedReadout | None
    pocket: Readout | None

    @property
    def trace(self) -> Trace:
        return self.problem.trace

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return bounds(self.trace) if self.with_bounds else []

    @cached_property
    def notes(self) -> list[str]:
        """The conventions left at their defaults on which the answer hinges."""
        return list_notes(self.problem) if self.with_notes else []

    def table(self, *, flat: bool = False) -> Table:
        return tabulate_steps(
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
        blocks += [f"Result: {trace.summary()}.", *self._describe_weights()]
        if trace.data.n <= ROWS:
            blocks.append(f"Mistakes per point: {format_list(trace.counts.tolist())}")
        final = Scoring(trace.learner, trace.history.last)
        blocks += [final.table(self.rows and min(self.rows, 20)), final.verdict()]
        others = [verdict for verdict in self.verdicts[1:] if verdict.outcome != NOT_APPLICABLE]
        return [*blocks, *map(str, self.verdicts[:1] + others), *self.notes]

    def record(self) -> dict[str, Any]:
        trace = self.trace
        weights = record_weights(trace.classifier)
        record = record_ending(trace) | {"reason": trace.reason, "counts": trace.counts.tolist()}
        record |= weights | {"updates": len(list_moments(trace))}
        record["bias_weight"] = find_bias_weight(weights, trace.classifier.bias)
        if self.average:
            record |= _record_readout("averaged", self.average)
        if self.vote:
            record |= {"votes": self.vote.survivals.tolist(), "voted_errors": self.vote.errors}
        if self.pocket:
            record |= _record_readout("pocket", self.pocket) | {"pocket_errors": self.pocket.errors}
        record |= {"exact": trace.exact, "close_calls": trace.close_calls}
        steps = tabulate_steps(trace, visits=self.visits, rows=self.rows, flat=True)
        return record | {
            "conventions": name_conventions(trace),
            "notes": self.notes,
            "verdicts": list(map(asdict, self.verdicts)),
            **record_steps(steps),
        }

    def _describe_weights(self) -> list[str]:
        trace, learner = self.trace, self.trace.learner
        label = "Final weights" if self.problem.finished else "Weights when it stopped"
        final = describe_weights(learner, trace.classifier)
        lines = [f"{label}: {final}"] if final else []
        if self.average:
            average = describe_weights(learner, self.average.classifier)
            lines.append(f"Averaged over all {format_count(trace.visits, 'visit')}: {average}")
        if self.vote:
            votes = format_vector(self.vote.survivals.tolist())
            wrong = format_count(self.vote.errors, "point")
            lines.append(
                f"Votes, from the initial weights on: {votes}; the vote gets {wrong} wrong"
            )
        if self.pocket:
            kept = describe_weights(learner, self.pocket.classifier) or "the best state"
            lines.append(f"Pocket: {kept}, with {format_count(self.pocket.errors, 'point')} wrong")
        if trace.order.batched:
            batches = format_count(len(list_moments(trace)), "batch update")
            lines.append(f"The mistakes make {batches}.")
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
    """Work a problem: its step table, final weights and scores, and what they depend on.

    Parameters
    ----------
    problem
        The `Problem`.
    visits
        Whether the table has a row for every visit, and not only for each update.
    rows
        The longest table; past it, the middle is left out. None leaves nothing out.
    bounds
        Whether to give the theorems' verdicts. By default, small data gets them.
    notes
        Whether to name the conventions, left at their defaults, that change the answer.
    averaged, voted, pocket
        Whether to add the mean of the weights after each visit, their vote, and the best of them.

    Examples
    --------
    >>> solution = solve(Problem([[1, 0], [0, "1/3"]], [1, -1], learner="origin"))
    >>> print(solution.render("csv"))
    step,pass,point,x1,x2,y,score,mistake,w1,w2
    1,1,1,1,0,1,0,tie,1,0
    2,1,2,0,1/3,-1,0,tie,1,-1/3
    """
    trace, n, width = problem.trace, problem.data.n, problem.data.d + 1
    if bounds is None:
        bounds = n * width <= _SMALL and min(n, width) <= _SMALL_RANK
    return Solution(
        problem,
        visits,
        rows if rows is None else check_whole(rows, "rows", least=1, most=limits.TABLE_ROWS),
        bounds,
        notes,
        trace.averaged() if averaged else None,
        trace.voted() if voted else None,
        trace.pocket() if pocket else None,
    )


def record_ending(trace: Trace) -> dict[str, Any]:
    """How a run ended, for JSON."""
    return {"mistakes": trace.mistakes, "status": trace.status, "epochs": trace.epochs}


def _record_readout(kind: str, readout: Readout) -> dict[str, Any]:
    return {f"{kind}_{name}": value for name, value in record_weights(readout.classifier).items()}
