"""A search for the orders of given data that cost a learner the most and the fewest mistakes."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mistakebound import limits
from mistakebound.data.dataset import Dataset
from mistakebound.engine.driver import BUDGET
from mistakebound.engine.orders import Order
from mistakebound.engine.record import STATUSES
from mistakebound.errors import InputError, check_whole
from mistakebound.geometry import measure
from mistakebound.learner import Learner
from mistakebound.learners.linear import LinearLearner
from mistakebound.runs import run
from mistakebound.sweeps.axes import Orderings
from mistakebound.sweeps.greedy import DETOURS, Player
from mistakebound.sweeps.workers import Block, make_runs
from mistakebound.theorem import Setting
from mistakebound.trace import Trace

_RUN_BUDGET = BUDGET // 20
_SEARCH_VALUES = 2_000_000_000  # values visited by all tries together, unless `tries` is given
_ROUND = 64  # orders tried before the search moves on from the best of them


def adversarial_order(
    learner: Learner,
    data: Dataset,
    *,
    repeats: bool = False,
    tries: int | None = None,
    seed: int = 0,
    max_epochs: int | None = None,
) -> np.ndarray:
    """The order with the most mistakes that a search finds, for use as `order=`.

    It is never easier than the rows as given, and is the very hardest permutation if `tries`
    covers all n! of them.

    Parameters
    ----------
    learner, data
        As for `run`.
    repeats
        Whether a row may come back within a pass, as the theorems allow.
    tries
        How many orders to try; by default, as many as a few seconds afford.
    seed
        Fixes the search.
    max_epochs
        The passes to compare orders by. Data that the learner cannot finish needs it.

    Examples
    --------
    >>> import mistakebound as mb
    >>> learner, data = mb.OriginPerceptron(), mb.Dataset([[-1, -1], [1, 0], [-1, 10]], [1, -1, 1])
    >>> mb.run(learner, data, order=adversarial_order(learner, data)).mistakes
    6
    """
    return _Search(learner, data, +1, max_epochs).find_best(tries, seed, repeats)


def friendly_order(
    learner: Learner,
    data: Dataset,
    *,
    repeats: bool = False,
    tries: int | None = None,
    seed: int = 0,
    max_epochs: int | None = None,
) -> np.ndarray:
    """The order with the fewest mistakes that a search finds.

    Parameters
    ----------
    learner, data, repeats, tries, seed, max_epochs
        As for `adversarial_order`.

    Examples
    --------
    >>> import mistakebound as mb
    >>> learner, data = mb.OriginPerceptron(), mb.Dataset([[-1, -1], [1, 0], [-1, 10]], [1, -1, 1])
    >>> mb.run(learner, data, order=friendly_order(learner, data)).mistakes
    1
    """
    return _Search(learner, data, -1, max_epochs).find_best(tries, seed, repeats)


@dataclass(frozen=True)
class _Search:
    """Maximises sign·mistakes: greedy proposals and shuffles first, then moves of single rows."""

    learner: Learner
    data: Dataset
    sign: int
    max_epochs: int | None

    def find_best(self, tries: int | None, seed: int, repeats: bool) -> np.ndarray:
        rng = np.random.default_rng(check_whole(seed, "seed"))
        tries = None if tries is None else check_whole(tries, "tries", most=limits.RUNS)
        trial = self._run(None)
        if not trial.converged and self.max_epochs is None:
            raise InputError(
                f"the run does not finish ({trial.reason}); give max_epochs to compare orders by"
            )
        if tries is None:
            tries = min(_SEARCH_VALUES // (trial.visits * (self.data.matrix.width + 20)), 5_040)
        n, player = self.data.n, self._make_player()
        if n <= 9 and math.factorial(n) <= tries:
            order = self._pick(itertools.permutations(range(n)))
        else:
            order = self._pick([np.arange(n), *self._propose(player, trial, repeats=False)])
            for done in range(0, tries, _ROUND):
                size = min(_ROUND, tries - done)
                if done < tries // 4:
                    order = self._pick([order, *(rng.permutation(n) for _ in range(size))])
                else:  # the present order comes last, so that the search drifts across plateaus
                    order = self._pick([*self._swap_rows(order, size, rng), order])
        if repeats:
            orders = [order, *self._propose(player, trial, repeats=True)]
            return max(orders, key=lambda rows: self._rate(rows[None])[0])
        return order

    def _make_player(self) -> Player | None:
        if not isinstance(self.learner, LinearLearner):
            return None
        rule = self.learner.rule
        separator = measure(self.data, bias=abs(rule.bias)).separator
        return None if separator is None else Player(rule, self.data, separator)

    def _propose(self, player: Player | None, trial: Trace, *, repeats: bool) -> list[np.ndarray]:
        if player is None:
            return []
        played = [
            player.play(detour, self.sign, repeats=repeats, length=trial.mistakes)
            for detour in DETOURS
        ]
        return [*played, player.ranking(), player.ranking()[::-1].copy()]

    def _swap_rows(
        self, order: np.ndarray, size: int, rng: np.random.Generator
    ) -> Iterable[np.ndarray]:
        """Each swaps a row that was a mistake with any other: swapping two others seldom tells."""
        erred = np.flatnonzero(np.isin(order, self._run(order).indices))
        places = rng.choice(erred if len(erred) else len(order), size)
        for here, there in zip(places, rng.integers(len(order), size=size), strict=True):
            changed = order.copy()
            changed[here], changed[there] = order[there], order[here]
            yield changed

    def _pick(self, orders: Iterable[Any]) -> np.ndarray:
        listed = np.array(list(orders), np.int32)
        return listed[self._rate(listed).argmax()].copy()

    def _rate(self, listed: np.ndarray) -> np.ndarray:
        """sign·mistakes for each order. A run cut short by the budget counts as endless."""
        kind, zeros = Order(rows=listed[0]), np.zeros(len(listed), np.int64)
        setting = Setting(self.learner, self.data, self.learner.check_start(self.data), kind)
        block = Block(setting, Orderings(kind, listed.astype(np.int32), zeros, zeros, True))
        results = make_runs(
            [block], max_epochs=self.max_epochs, budget=_RUN_BUDGET, n_jobs=1, progress=None
        )
        finished = results["status"] == STATUSES.index("converged")
        finished |= results["epochs"] == self.max_epochs
        return self.sign * np.where(finished, results["mistakes"], np.inf)

    def _run(self, order: np.ndarray | None) -> Trace:
        return run(
            self.learner, self.data, order=order, max_epochs=self.max_epochs, budget=_RUN_BUDGET
        )
