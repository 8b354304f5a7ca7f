"""Questions that give the number of mistakes on each point."""

from dataclasses import dataclass
from itertools import count, permutations
from math import factorial
from typing import Any

import numpy as np

from mistakebound.errors import InputError
from mistakebound.families.linear.weights import Weights
from mistakebound.homework.answer import read_counts
from mistakebound.homework.problem import Problem
from mistakebound.homework.questions.lattice import Lattice, State
from mistakebound.homework.unit import Evaluation
from mistakebound.text.blocks import Block
from mistakebound.text.page import Page
from mistakebound.text.words import format_count, format_points

MOST_POINTS = 200
MOST_PERMUTED = 8
_SEARCH = 10_000_000  # states times points, and visits over all permutations: some ten seconds


def weights_from_counts(problem: Problem, counts: Any) -> Evaluation:
    """w = w₀ + rate·Σ countᵢ·yᵢ·xᵢ, and likewise b, with the scores that they give.

    >>> problem = Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> print(weights_from_counts(problem, [2, 0, 5]).blocks()[0])
    w = (1, 1), b = -3
    """
    data, rule = problem.data, problem.rule("this question")
    initial = problem.learner.initial(data, problem.options.get("w0"), problem.options.get("b0"))
    given = np.array(read_counts(counts, data.n), object)
    return Evaluation(
        data, rule, Weights.at(initial, data.d).after(rule, data, np.arange(data.n), given)
    )


@dataclass(frozen=True, repr=False)
class Ordering(Page):
    """How the counts can come about.

    `sequence` lists rows so that each is a mistake in its turn. `order` lists each row once, and
    gives the counts when repeated. `possible` is None if the search was too large to finish.
    """

    possible: bool | None
    sequence: list[int] | None
    order: list[int] | None
    states: int
    remark: str

    def blocks(self) -> list[Block]:
        if self.possible is None:
            return [f"Undecided: no order was found among the first {self.states:,} states."]
        if self.sequence is None:
            return [
                "No order gives these counts.",
                "Proof: the weights depend only on the counts so far. Trying every possible "
                f"mistake within the given counts reaches {format_count(self.states, 'set')} "
                "of counts, the start included, and none is the given one.",
            ]
        lines = (
            [f"Repeating the order {format_points(self.order)} gives these counts."]
            if self.order
            else []
        )
        listed = format_points(self.sequence, 2_000) or "none"
        return [*lines, f"The mistakes, in turn, are on points: {listed}", self.remark]

    def record(self) -> dict[str, Any]:
        lists = {"sequence": self.sequence, "order": self.order}
        numbered = {name: rows and [row + 1 for row in rows] for name, rows in lists.items()}
        return {"possible": self.possible, **numbered, "states": self.states, "remark": self.remark}


def order_for_counts(problem: Problem, counts: Any) -> Ordering:
    """An order of showing the points that makes exactly these mistakes, or a proof of none.

    >>> problem = Problem([[-1, -1], [1, 0], [-1, 10]], [1, -1, 1], learner="origin")
    >>> order_for_counts(problem, [5, 0, 1]).order, order_for_counts(problem, [0, 2, 0]).possible
    ([0, 1, 2], False)
    """
    n = problem.data.n
    counts = read_counts(counts, n)
    if n > MOST_POINTS:
        raise InputError(f"an order is searched for on {MOST_POINTS} points at most, not {n:,}")
    if problem.order.batched:
        raise InputError("batch updates give the same counts in every order")
    lattice, most = Lattice(problem), _SEARCH // (n + 10)
    sequence, states = lattice.sequence(counts, most)
    if sequence is None:
        return Ordering(None if states > most else False, None, None, states, "")
    state = lattice.start
    for row in sequence:
        state = lattice.updated(state, row)
    wrong = [row for row in range(n) if lattice.errs(state, row)]
    remark = "The run then ends: no point is a mistake."
    if wrong:
        points = format_points(wrong)
        remark = f"The run is not over then: a mistake is still possible on point {points}."
    if problem.cap or not wrong:
        if n > MOST_PERMUTED or sum(counts) * n * factorial(n) > 10 * _SEARCH:
            remark += " Repeated orders were too many to try."
        else:
            for order in permutations(range(n)):
                if (made := _mistakes(lattice, problem, order, counts)) is not None:
                    return Ordering(True, made, list(order), states, remark)
            remark += " No one order, repeated, gives these counts."
    return Ordering(True, sequence, None, states, remark)


def _mistakes(
    lattice: Lattice, problem: Problem, order: tuple[int, ...], counts: list[int]
) -> list[int] | None:
    """The mistakes of a repeated order, if they add up to the counts. Most orders fail early."""
    state: State = lattice.start
    made: list[int] = []
    left, restarts = list(counts), problem.order.restarts
    for _ in range(problem.cap) if problem.cap else count():
        before = len(made)
        for row in order:
            if lattice.errs(state, row):
                if not left[row]:
                    return None
                left[row] -= 1
                made.append(row)
                state = lattice.updated(state, row)
                if restarts:
                    break
        if len(made) == before:
            break
    return None if any(left) else made
