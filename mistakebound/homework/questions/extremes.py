"""The fewest and the most mistakes over all orders of the points."""

from dataclasses import dataclass
from itertools import permutations
from math import factorial
from typing import Any

import numpy as np

from mistakebound.core.theorem import Setting
from mistakebound.core.trace import STATUSES
from mistakebound.engine.driver import BUDGET
from mistakebound.engine.orders import Order
from mistakebound.errors import InputError, check_whole, name_option
from mistakebound.homework.problem import Problem
from mistakebound.text.blocks import Block, build_table
from mistakebound.text.page import Page
from mistakebound.text.words import format_count, format_points

EXACT_POINTS = 9
MOST_POINTS = 2_000
_SAMPLED = 2_000  # random orders in a search
_WORK = 4e12  # for all orders together, judged by the run in the given order
_LISTED = 6


@dataclass(frozen=True, repr=False)
class Extremes(Page):
    """`mistakes[k]` is the count in `orders[k]`. Unless `exact`, only some orders were tried."""

    orders: np.ndarray
    mistakes: np.ndarray
    unfinished: int  # orders left out, whose runs had no end
    exact: bool

    @property
    def fewest(self) -> int:
        return int(self.mistakes.min())

    @property
    def most(self) -> int:
        return int(self.mistakes.max())

    def attaining(self, mistakes: int) -> list[list[int]]:
        """The orders tried that make this many mistakes."""
        return self.orders[self.mistakes == mistakes].tolist()

    def blocks(self) -> list[Block]:
        tried = format_count(len(self.orders) + self.unfinished, "order")
        lines: list[Block] = [
            f"Exact: all {tried} were run."
            if self.exact
            else f"A search, not a proof: {tried} were run, and others may go further."
        ]
        if self.unfinished:
            lines.append(
                f"Left out: {format_count(self.unfinished, 'order')} whose runs did not end."
            )
        for word, count in (("Fewest", self.fewest), ("Most", self.most)):
            orders = self.attaining(count)
            found = "" if self.exact else " found"
            lines.append(
                f"{word} mistakes{found}: {count:,}, in {format_count(len(orders), 'order')}:"
            )
            lines += [f"  {format_points(order, MOST_POINTS)}" for order in orders[:_LISTED]]
            lines += ["  ..."] * (len(orders) > _LISTED)
        counts, tally = np.unique(self.mistakes, return_counts=True)
        spread = build_table(
            ["mistakes", "orders"], len(counts), lambda k: [f"{counts[k]}", f"{tally[k]}"], 20
        )
        return [*lines, spread]

    def record(self) -> dict[str, Any]:
        record: dict[str, Any] = {"exact": self.exact, "unfinished": self.unfinished}
        for name, count in (("fewest", self.fewest), ("most", self.most)):
            numbered = self.orders[self.mistakes == count] + 1
            record |= {name: count, f"{name}_orders": numbered.tolist()}
        return record | {"orders_run": len(self.orders) + self.unfinished}


def all_orders(problem: Problem) -> Extremes:
    """Run every order of up to 9 points, each repeated pass after pass; beyond that, search.

    >>> found = all_orders(Problem([[-1, -1], [1, 0], [-1, 10]], [1, -1, 1], learner="origin"))
    >>> found.fewest, found.attaining(1), found.most, found.exact
    (1, [[1, 0, 2], [1, 2, 0]], 6, True)
    """
    n, order = problem.data.n, problem.order
    if order.seeded or order.batched or order.rows is not None or order.start:
        raise InputError("all orders are tried, so give no start, and only cyclic, once or restart")
    check_whole(n, "the number of points", least=1, most=MOST_POINTS)
    if not problem.finished:
        raise InputError(
            f"the run has no end ({problem.trace.reason}); give {name_option('epochs')}"
        )
    affordable = int(_WORK / problem.trace.work)
    exact = n <= EXACT_POINTS and factorial(n) <= affordable
    orders = np.array(list(permutations(range(n)))) if exact else _candidates(problem, affordable)
    mistakes, ended = _outcomes(problem, "all" if exact else list(orders))
    return Extremes(orders[ended], mistakes[ended], int((~ended).sum()), exact)


def _outcomes(problem: Problem, orders: Any) -> tuple[np.ndarray, np.ndarray]:
    """The mistakes in each order, and whether its run converged or made all its passes."""
    from mistakebound.sweeps.axes import orderings
    from mistakebound.sweeps.workers import Block as Runs
    from mistakebound.sweeps.workers import make_runs

    learner, data, initial = problem.learner, problem.data, problem.trace.initial
    groups = orderings(orders, Order(problem.order.name), data.n, 0)
    statuses, mistakes, *_, completed = make_runs(
        [Runs(Setting(learner, data, initial, group.kind), group) for group in groups],
        max_epochs=problem.cap,
        budget=problem.options.get("budget", BUDGET),
        n_jobs=None,
        progress=None,
    ).T
    return mistakes, (statuses == STATUSES.index("converged")) | (completed == problem.cap)


def _candidates(problem: Problem, affordable: int) -> np.ndarray:
    """The given order, random ones, and the best that a search finds from zero weights."""
    from mistakebound.adversary.orders import adversarial_order, friendly_order

    n, seed = problem.data.n, problem.order.seed
    rng = np.random.default_rng(seed)
    orders = [np.arange(n), *(rng.permutation(n) for _ in range(min(_SAMPLED, affordable // 10)))]
    if problem.cap or Problem(problem.data, learner=problem.learner).trace.converged:
        for search in (friendly_order, adversarial_order):
            orders.append(search(problem.learner, problem.data, seed=seed, max_epochs=problem.cap))
    return np.unique(orders, axis=0)
