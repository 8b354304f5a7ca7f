"""A weighted vote of experts, each weighing β to the power of its errors. Halving is β = 0.

The errors are whole numbers, held exactly. A float weight is within (errors + 4)u of itself, and
a sum of N of them adds Nu, so ERROR bounds that of any vote; it is taken twice over. With β = p/q
a vote is a multiple of q^−errors, which settles most ties without exact arithmetic.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mistakebound.core.learner import Initial
from mistakebound.core.trace import TABLE_VALUES, Trace, weight_columns
from mistakebound.data.dataset import Dataset
from mistakebound.engine.state import (
    LOSS,
    RIGHT,
    TIE,
    UNSURE,
    Halt,
    Kernels,
    State,
    kind_of,
    row_by_row,
)
from mistakebound.errors import InputError
from mistakebound.exact.dense import densify
from mistakebound.exact.matrix import Matrix, freeze
from mistakebound.exact.numbers import ROUNDOFF, nearest
from mistakebound.exact.powers import sign_of_powers
from mistakebound.geometry.disjunction import takes_only
from mistakebound.jit import kernel, summing_kernel

_WRITTEN_BITS = 4_000  # in the longest weight that is still written out exactly
_TABLED_POWER = 40

# Memory is each expert's errors beyond the best one's, their weights, then these.
ERROR, QUANTUM = -2, -1


class Given(NamedTuple):
    votes: np.ndarray
    y: np.ndarray
    beta: float
    powers: np.ndarray  # the first powers of β
    denominator: float
    spared: int
    always: bool


def votes_in(matrix: Matrix) -> np.ndarray:
    """The experts' predictions as −1 and +1."""
    full = matrix.values.size == matrix.shape[0] * matrix.shape[1]
    if not (takes_only(matrix, 0, 1) or (full and takes_only(matrix, -1, 1))):
        raise InputError("each column must be an expert's predictions: all -1 or +1, or all 0 or 1")
    return np.where(densify(matrix.floats) > 0, 1.0, -1.0)


def votes_of(data: Dataset) -> np.ndarray:
    return data.remember("votes", lambda: votes_in(data.matrix))


def errors_of(data: Dataset, visits: np.ndarray) -> np.ndarray:
    """Each expert's errors, given how often each row is counted."""
    return ((visits.sum() - (visits * data.y) @ votes_of(data)) / 2).astype(np.int64)


def vote_sign(votes: np.ndarray, errors: Iterable[Any], beta: Fraction) -> int:
    """The exact sign of one round's weighted vote."""
    terms = [(int(vote), Fraction(-int(count))) for vote, count in zip(votes, errors, strict=True)]
    if not beta:
        return int(np.sign(sum(vote for vote, count in terms if not count)))
    return sign_of_powers(terms, 1 / beta)


@summing_kernel
def _tally(votes: np.ndarray, weights: np.ndarray) -> float:
    total = 0.0
    for j in range(len(votes)):
        total += votes[j] * weights[j]
    return total


@kernel
def _with_losses(given: Given, memory: np.ndarray, row: int, kind: int) -> int:
    """A right prediction still calls for an update if that is the rule and an expert is wrong."""
    if kind == RIGHT and given.always:
        for j in range(given.votes.shape[1]):
            if given.votes[row, j] != given.y[row] and (given.beta > 0 or memory[j] == 0):
                return LOSS
    return kind


@kernel
def judge(given: Given, memory: np.ndarray, row: int) -> int:
    y = given.y[row]
    signed = y * _tally(given.votes[row], memory[given.votes.shape[1] :])
    if not abs(signed) > memory[ERROR]:
        if 2 * memory[ERROR] >= memory[QUANTUM]:
            return UNSURE
        signed = 0.0
    return _with_losses(given, memory, row, kind_of(signed, y, given.spared))


@kernel
def update(given: Given, memory: np.ndarray, row: int) -> None:
    experts, best = given.votes.shape[1], np.inf
    for j in range(experts):
        memory[j] += given.votes[row, j] != given.y[row]
        best = min(best, memory[j])
    error = deepest = 0.0
    for j in range(experts):
        gap = memory[j] - best if given.beta > 0 else memory[j]
        weight = given.powers[int(gap)] if gap < len(given.powers) else given.beta**gap
        memory[j], memory[experts + j] = gap, weight
        error, deepest = error + weight * (gap + experts + 4), max(deepest, gap)
    memory[ERROR] = 2 * ROUNDOFF * error + 1e-300
    # With no expert left, a quantum of 0 hands the next visit to `decide`, which ends the run.
    memory[QUANTUM] = 0.99 * given.denominator**-deepest if error > 0 else 0.0


class ExpertsState(State):
    kernels = Kernels(row_by_row(judge), update)

    def __init__(self, learner: Any, data: Dataset, initial: Initial) -> None:
        self.data, self.beta, self.width = data, learner.penalty, data.d
        beta, self.batchable = nearest(self.beta), not learner.always
        self.given = Given(
            *(votes_of(data), data.y, beta, beta ** np.arange(1024.0)),
            *(nearest(self.beta.denominator), learner.tie_winner, bool(learner.always)),
        )
        self.memory = np.concatenate([np.zeros(data.d), np.ones(data.d), [0.25, 1]])
        self.watched = data.d if self.beta else 0

    @property
    def update_cost(self) -> int:
        return 20 * self.width + 400

    def decision_cost(self) -> int:
        return 500_000 + 50_000 * self.width

    def decide(self, row: int, learned: np.ndarray) -> int:
        given, errors = self.given, self.memory[: self.width]
        if errors.all():
            raise Halt("every expert has erred, so none is left to vote")
        y = given.y[row]
        kind = kind_of(y * vote_sign(given.votes[row], errors, self.beta), y, given.spared)
        return _with_losses(given, self.memory, row, kind)

    def cancels(self, rows: np.ndarray) -> bool:
        return not np.ptp(errors_of(self.data, np.bincount(rows, minlength=self.data.n)))


class ExpertsTrace(Trace):
    """The run of Halving or Weighted Majority."""

    @cached_property
    def penalties(self) -> np.ndarray:
        """How often each expert's weight was multiplied by β."""
        return freeze(errors_of(self.data, np.bincount(self.indices, minlength=self.data.n)))

    @property
    def w(self) -> np.ndarray:
        """The experts' final weights."""
        return nearest(self.learner.penalty) ** self.penalties

    @property
    def exact_w(self) -> tuple[Fraction, ...] | None:
        """The same as fractions; None if they are too long to be of use."""
        beta = self.learner.penalty
        if self.penalties.max() * (beta.denominator.bit_length() - 1) > _WRITTEN_BITS:
            return None
        return tuple(beta**count for count in self.penalties.tolist())

    @property
    def progression(self) -> np.ndarray:
        """The weights after each update, one row each."""
        return self._path[self.made_after]

    @property
    def scores(self) -> np.ndarray:
        """The weight voting +1 less the weight voting −1, before each update."""
        votes = votes_of(self.data)[self.indices]
        scores = np.einsum("ij,ij->i", self._path[self.made_before], votes)
        return np.where(self.codes == TIE, 0.0, scores)

    def predict(self, X: Any) -> np.ndarray:
        """The exact result of each weighted vote. A draw follows the tie rule, or gives 0."""
        votes, beta = votes_in(self._points(X)), self.learner.penalty
        gaps = self.penalties - (self.penalties.min() if beta else 0)
        weights = nearest(beta) ** gaps
        scores, error = votes @ weights, 2 * ROUNDOFF * weights @ (gaps + len(gaps) + 4)
        signs = np.sign(scores).astype(np.int64)
        for row in np.flatnonzero(np.abs(scores) <= error) if beta else ():
            signs[row] = vote_sign(votes[row], gaps, beta)
        return np.where(signs == 0, self.learner.tie_winner, signs)

    def columns(self) -> dict[str, Any]:
        return super().columns() | weight_columns(self.scores, self.progression)

    def exact_columns(self) -> dict[str, Any]:
        if self.updates * self.data.d > TABLE_VALUES or self.penalties.max() > _TABLED_POWER:
            return {}
        path = np.power(self.learner.penalty, self._errors.astype(object))
        votes = votes_of(self.data)[self.indices].astype(int)
        return weight_columns((path[self.made_before] * votes).sum(axis=1), path[self.made_after])

    def learned(self) -> dict[str, Any]:
        return {"w": list(self.exact_w or self.w.tolist())}

    def conventions(self, first: int = 0) -> dict[str, str]:
        return super().conventions(first) | {"w0": "ones"}

    @property
    def _path(self) -> np.ndarray:
        return nearest(self.learner.penalty) ** self._errors

    @property
    def _errors(self) -> np.ndarray:
        """Each expert's penalties after 0, 1, 2, ... updates."""
        self._check_history()
        wrong = votes_of(self.data)[self.indices] != self.data.y[self.indices, None]
        return np.cumsum(np.vstack([np.zeros(self.data.d, int), wrong]), axis=0)
